#include "support/evaluated.h"

#include "base/human.h"
#include "graph/compute/array.h"
#include "load/fetch/feed.h"

enum { MOST_BYTES = 1000000, MOST_WORK = 10000000, MOST_FED = 4096, MOST_SHOWN = 16 };

struct trial {
    struct arena arena;
    struct buffer *out;
    enum evaluated result;
};

static const struct array *ones(struct trial *t, const struct output *tensor)
{
    const struct handle type = fed_type(tensor);
    double count = 1;
    for (uint32_t i = 0; i < type.shape.rank; i++)
        count *= (double)MAX(type.shape.sizes[i], 1);
    return count <= MOST_FED ? feed_read("x=ones", type, &t->arena, &(struct error){0}) : NULL;
}

static bool open_weight(void *context, const struct node *n, struct tensor *out, struct error *err)
{
    const struct array *const a = n->output_count ? ones(context, n->outputs) : NULL;
    if (!a || a->dtype == DTYPE_STRING)
        return FAIL(err, "There is none.");
    *out = (struct tensor){a->dtype, a->shape, a->count, a->count, a->data};
    return true;
}

static void deliver(void *context, size_t target, const struct outcome *outcome)
{
    (void)target;
    struct trial *const t = context;
    const struct array *const a = outcome->value;
    t->result = outcome->refusal ? EVALUATED_REFUSED : EVALUATED_FINE;
    buffer_puts(t->out, outcome->refusal ? outcome->refusal : "");
    if (!a)
        return;
    shape_format(t->out, a->shape, "?");
    for (size_t i = 0; dtype_is_real(a->dtype) && i < MIN(a->count, MOST_SHOWN); i++)
        buffer_printf(t->out, " %s", human_exact(array_number(a, i)).text);
    buffer_putc(t->out, ';');
    if (outcome->culprit)
        culprit_explain(t->out, outcome->culprit);
}

enum evaluated evaluate_with_ones(const struct graph *g, const struct output *target, bool rehearses,
                                  struct buffer *out)
{
    struct trial t = {.out = out};
    struct evaluation e = {g, &target, 1, NULL, 0, MOST_BYTES, MOST_WORK, NULL, open_weight, deliver, &t};
    output_list missing = {0};
    evaluation_inputs(&e, &missing, &(output_list){0});
    struct fed *const feeds = ARENA_NEW(&t.arena, struct fed, missing.len);
    e.feeds = feeds;
    VEC_EACH (i, &missing) {
        feeds[e.feed_count] = (struct fed){missing.at[i], ones(&t, missing.at[i])};
        e.feed_count += feeds[e.feed_count].value != NULL;
    }
    struct error err;
    if (!(rehearses ? evaluation_rehearse : evaluation_run)(&e, &err)) {
        buffer_puts(out, err.text);
        t.result = EVALUATED_STOPPED;
    }
    VEC_FREE(&missing);
    arena_free(&t.arena);
    return t.result;
}
