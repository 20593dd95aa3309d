#include "report/graph/value_computer.h"

#include "base/limits.h"
#include "graph/inline.h"
#include "load/fetch/feed.h"
#include "text/quoting.h"

/* The graph as one signature runs it, or with none all of it. Each part is made when it is first wanted. */
struct flat_form {
    const struct name *signature;
    struct graph *inlined;
    struct layers *layers;
};

static void add_form(struct value_computer *c, const struct name *signature)
{
    VEC_EACH (i, &c->forms)
        if (c->forms.at[i].signature == signature)
            return;
    VEC_PUSH(&c->forms, (struct flat_form){signature});
}

static void list_forms(struct value_computer *c)
{
    const struct graph *const g = c->query.graph;
    if (c->forms.len)
        return;
    add_form(c, graph_main_signature(g));
    for (size_t i = 0; i < g->ports.len && c->forms.len < LIMIT_TRIED_SIGNATURES; i++)
        add_form(c, g->ports.at[i].def.signature);
    add_form(c, NULL);
}

static const struct graph *flat_of(const struct value_computer *c, struct flat_form *form)
{
    if (!form->signature && graph_is_flat(c->query.graph))
        return c->query.graph;
    form->inlined = form->inlined ? form->inlined : graph_inline(c->query.graph, form->signature);
    return form->inlined;
}

static struct flat_tensor layer_named(const struct value_computer *c, struct flat_form *form, struct bytes name)
{
    const struct layers *const l = form->layers =
        form->layers ? form->layers : layers_find(c->query.graph, form->signature);
    VEC_EACH (i, &l->each) {
        const struct bytes full = name_bytes(l->each.at[i].name);
        if (bytes_equal(full, name) ||
            (full.len > l->shared_prefix && bytes_equal(bytes_from(full, l->shared_prefix), name)))
            return (struct flat_tensor){l->flat, l->each.at[i].output};
    }
    return (struct flat_tensor){0};
}

static bool takes_feeds(const struct value_computer *c, const struct graph *flat)
{
    const struct request *const r = c->report->request;
    VEC_EACH (i, &r->feeds)
        if (!flat_tensor_named(flat, feed_input(r->feeds.at[i])))
            return false;
    return true;
}

/* Finds the tensor in the first form that also has the feeds, or else in the first that has it. If `tensor` is NULL, it
 * is looked up by name. */
static struct flat_tensor find(struct value_computer *c, const struct output *tensor, struct bytes name)
{
    struct flat_tensor first = {0};
    list_forms(c);
    VEC_EACH (i, &c->forms) {
        const struct graph *const flat = flat_of(c, &c->forms.at[i]);
        struct flat_tensor found = {flat, tensor ? flat_tensor_for(flat, tensor) : flat_tensor_named(flat, name)};
        if (!found.tensor && !tensor && (!i || c->report->request->feeds.len))
            found = layer_named(c, &c->forms.at[i], name);
        if (found.tensor && takes_feeds(c, found.flat))
            return found;
        first = first.tensor ? first : found;
    }
    return first;
}

struct flat_tensor computer_find_tensor(struct value_computer *c, const struct output *tensor)
{
    return find(c, tensor, bytes_of(""));
}

struct flat_tensor computer_find_name(struct value_computer *c, struct bytes name)
{
    return find(c, NULL, name);
}

bool computer_compute(const struct value_computer *c, struct flat_tensor target, struct value *v)
{
    const struct request *const r = c->report->request;
    struct computation computation = {c->query, NULL, target.flat};
    struct error err;
    bool fed = true;
    for (size_t i = 0; fed && i < r->feeds.len; i++)
        fed = computation_feed(&computation, r->feeds.at[i], &err);
    if (fed)
        computation_find_value(&computation, target.tensor, v);
    else
        complain("%s", err.text);
    computation_free(&computation);
    return fed;
}

void computer_free(struct value_computer *c)
{
    VEC_EACH (i, &c->forms) {
        if (c->forms.at[i].layers)
            layers_free(c->forms.at[i].layers);
        if (c->forms.at[i].inlined)
            graph_free(c->forms.at[i].inlined);
    }
    VEC_FREE(&c->forms);
}

/* A NULL word leaves its option out. */
static void put_word(struct buffer *out, const char *option, const char *word)
{
    if (!word)
        return;
    buffer_printf(out, " %s", option);
    quote_for_shell(out, bytes_of(word));
}

void command_with_feeds(struct buffer *out, const struct report *r, const feed_list *more)
{
    const struct request *const request = r->request;
    buffer_puts(out, "tftop");
    put_word(out, "--value ", request->value_name);
    VEC_EACH (i, &request->feeds)
        put_word(out, "--feed ", request->feeds.at[i]);
    VEC_EACH (i, more)
        put_word(out, "--feed ", more->at[i]);
    put_word(out, "--run ", request->run.text);
    put_word(out, "--graph ", request->graph.text);
    for (size_t i = 0; i < r->load.path_count; i++)
        put_word(out, *r->load.paths[i] == '-' ? "./" : "", r->load.paths[i]);
}
