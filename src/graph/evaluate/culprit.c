/* Traces NaNs and infinities to the op that makes them. One that a later op removes, as a softmax does with a mask of
 * minus infinity, is not reported. */
#include "base/human.h"
#include "data/nonfinite.h"
#include "graph/compute/elements.h"
#include "graph/evaluate/machine.h"

#include <math.h>

enum { DIGITS = 6, MOST_INPUTS_NAMED = 5 };

/* An infinity is spelled out, as in the value that is being explained. */
static struct label spell(double value)
{
    return isfinite(value) ? human_real(value, DIGITS) : human_exact(number_f64(value));
}

/* The index of the first NaN, or else of the first infinity, or else the count. */
static size_t find_bad(const struct array *a)
{
    struct nonfinite found;
    if (!nonfinite_find(&found, &(struct tensor){a->dtype, a->shape, a->count, a->count, a->data}, NULL,
                        &(struct error){0}) ||
        !(found.nan + found.infinite))
        return a->count;
    size_t index = found.first;
    while (found.nan && index + 1 < a->count && !isnan(real_at(a, index)))
        index++;
    return index;
}

static struct dims position_of(struct shape shape, size_t index)
{
    struct dims at = dims_of(shape);
    for (int i = at.rank; i-- > 0; index /= (size_t)shape.sizes[i])
        at.at[i] = (int64_t)(index % (size_t)shape.sizes[i]);
    return at;
}

static bool find_range(const struct array *a, double *least, double *most)
{
    *least = INFINITY;
    *most = -INFINITY;
    for (size_t i = 0; i < a->count; i++) {
        const double value = real_at(a, i);
        *least = value < *least ? value : *least;
        *most = value > *most ? value : *most;
    }
    return *least <= *most;
}

bool outcome_range(const struct outcome *outcome, double *least, double *most)
{
    return outcome->value && dtype_is_real(outcome->value->dtype) && find_range(outcome->value, least, most);
}

static void put_range(struct buffer *out, const struct array *a)
{
    double least;
    double most;
    if (!find_range(a, &least, &most))
        buffer_puts(out, ", which is empty");
    else if (least == most)
        buffer_printf(out, " = %s", spell(least).text);
    else
        buffer_printf(out, " (%s to %s)", spell(least).text, spell(most).text);
}

static void put_inputs(struct buffer *out, const struct operation *o, const struct array *made, struct dims at,
                       bool is_elementwise)
{
    for (size_t i = 0; i < MIN(o->input_count, MOST_INPUTS_NAMED); i++) {
        const struct array *const a = &o->inputs[i]->array;
        const struct output *const tensor = node_input(o->node, i);
        struct walk w;
        if (!tensor || !a->data || !dtype_is_real(a->dtype))
            continue;
        buffer_puts(out, i ? " and " : ", from ");
        item_name(out, (struct item){tensor->node, tensor});
        if (!is_elementwise || !walk_broadcast(&w, a->shape, made->shape)) {
            put_range(out, a);
            continue;
        }
        for (int axis = 0; axis < at.rank; axis++)
            w.at += w.stride[axis] * (size_t)at.at[axis];
        buffer_printf(out, " = %s", spell(real_at(a, w.at)).text);
    }
}

static const char *describe(const struct operation *o, const struct array *a, size_t index, bool is_elementwise)
{
    const struct dims at = position_of(a->shape, index);
    struct buffer text = {0};
    buffer_printf(&text, "%s (%s) %s %s", o->node->name->text, o->node->op->text, o->input_count ? "gives" : "holds",
                  human_exact(array_number(a, index)).text);
    if (at.rank) {
        buffer_puts(&text, " at ");
        shape_format(&text, dims_view(&at), "?");
    }
    put_inputs(&text, o, a, at, is_elementwise);
    const char *const note = machine_note(o->machine, buffer_bytes(&text));
    buffer_free(&text);
    return note;
}

void culprit_trace(const struct operation *o, struct held *h, bool is_elementwise)
{
    const struct array *const a = &h->array;
    if (o->machine->is_rehearsal || !a->data || dtype_info(a->dtype)->class != CLASS_FLOAT)
        return;
    const size_t index = find_bad(a);
    if (index == a->count)
        return;
    const bool has_nan = isnan(real_at(a, index));
    const struct culprit *inherited = NULL;
    for (size_t i = 0; i < o->input_count; i++) {
        const struct culprit *const theirs = o->inputs[i]->culprit;
        inherited = theirs && (!inherited || (inherited->has_nan != has_nan && theirs->has_nan == has_nan)) ? theirs
                                                                                                            : inherited;
    }
    if (inherited && (inherited->has_nan || !has_nan)) {
        h->culprit = inherited;
        return;
    }
    struct culprit *const own = ARENA_NEW(&o->machine->notes, struct culprit, 1);
    *own = (struct culprit){o->node, describe(o, a, index, is_elementwise), has_nan, inherited};
    h->culprit = own;
}

void culprit_explain(struct buffer *out, const struct culprit *why)
{
    if (why->earlier)
        buffer_printf(out, "First %s. Then %s.", why->earlier->text, why->text);
    else
        buffer_printf(out, "It begins where %s.", why->text);
}
