/* The lists of tensors through which a loop reads a sequence and gathers its results. A list holds no lists. */
#include "graph/evaluate/machine.h"

enum { WORK_OF_AN_ITEM = 50, WORK_OF_A_BYTE = 2 };

/* Refuses the op, except in a rehearsal that lacks some input values, where the outputs are just left unknown. */
static void cannot(const struct operation *o)
{
    bool knows_all = true;
    for (size_t i = 0; i < o->input_count; i++)
        knows_all = knows_all && (o->inputs[i]->is_list || o->inputs[i]->array.data);
    if (o->machine->is_rehearsal && !knows_all)
        operation_give_rest(o, held_in_state(o->machine, HELD_PRESENT));
    else
        operation_refuse_inputs(o, "cannot be computed from its inputs");
}

/* Gives an empty list as output 0; NULL if the machine has stopped. */
static struct held *give_list(const struct operation *o, uint64_t count, struct dims item)
{
    struct machine *const m = o->machine;
    count = MIN(count, UINT64_MAX / sizeof(struct held));
    if (!machine_afford_bytes(m, o->node, count * sizeof(struct held)) ||
        !machine_spend_work(m, o->node, count * WORK_OF_AN_ITEM))
        return NULL;
    struct held *const list = held_new(m, DTYPE_UNKNOWN, dims_view(&item));
    list->is_list = true;
    list->items = xcalloc(count, sizeof(struct held *));
    list->item_count = count;
    list->bytes += count * sizeof(struct held *);
    m->bytes += count * sizeof(struct held *);
    operation_give_rest(o, list);
    return o->outputs[0];
}

/* Zeroed, except that a rehearsal leaves the elements unknown. NULL if the machine has stopped. */
static struct held *make_tensor(const struct operation *o, enum dtype dtype, struct dims d)
{
    const uint64_t bytes = bytes_of_elements(dtype, dims_view(&d));
    if (!machine_afford_bytes(o->machine, o->node, bytes) ||
        !machine_spend_work(o->machine, o->node, bytes * WORK_OF_A_BYTE))
        return NULL;
    struct held *const h = held_new(o->machine, dtype, dims_view(&d));
    h->array.data = h->copy = o->machine->is_rehearsal ? NULL : xcalloc(bytes + 1, 1);
    return h;
}

/* A scalar means an unknown rank. */
static struct dims stated_shape(const struct held *h)
{
    struct dims d = h->array.data && h->array.shape.rank == 1 ? dims_unknown((int64_t)h->array.count) : NO_DIMS;
    for (int i = 0; i < d.rank; i++)
        d.at[i] = array_size(&h->array, (size_t)i);
    return d;
}

static void reserve(const struct operation *o)
{
    int64_t count;
    if (held_integer(o->inputs[1], &count) && count >= 0)
        give_list(o, (uint64_t)count, stated_shape(o->inputs[0]));
    else
        cannot(o);
}

static void from_tensor(const struct operation *o)
{
    const struct held *const whole = o->inputs[0];
    const struct dims d = dims_of(whole->array.shape);
    if (whole->is_list || !d.rank || dims_product(d) < 0) {
        cannot(o);
        return;
    }
    struct held *const list = give_list(o, (uint64_t)d.at[0], dims_from(d, 1));
    for (size_t i = 0; list && i < list->item_count; i++) {
        struct held *const item = list->items[i] = make_tensor(o, whole->array.dtype, dims_from(d, 1));
        if (!item)
            return;
        const size_t bytes = item->array.count * array_element_size(item->array.dtype);
        if (item->copy && whole->array.data)
            memcpy(item->copy, whole->array.data + i * bytes, bytes);
        culprit_trace(o, item, false);
    }
}

static void set_item(const struct operation *o)
{
    const struct held *const old = o->inputs[0];
    const bool may_grow = attr_integer(o->node, "resize_if_index_out_of_bounds", 0);
    int64_t index;
    if (!old->is_list || o->inputs[2]->is_list || !held_integer(o->inputs[1], &index) || index < 0 ||
        (!may_grow && (uint64_t)index >= old->item_count)) {
        cannot(o);
        return;
    }
    struct held *const list = give_list(o, MAX(old->item_count, (uint64_t)index + 1), dims_of(old->array.shape));
    for (size_t i = 0; list && i < list->item_count; i++)
        list->items[i] = held_share(i == (size_t)index ? o->inputs[2] : i < old->item_count ? old->items[i] : NULL);
}

/* What all the items have in common, since one that has not been set is zeros of that shape. */
static struct dims item_shape(const struct held *list, const struct held *stated)
{
    struct dims d = dims_both(dims_of(list->array.shape), stated_shape(stated));
    for (size_t i = 0; i < list->item_count && dims_are_valid(d); i++)
        d = list->items[i] ? dims_both(d, dims_of(list->items[i]->array.shape)) : d;
    return d;
}

static void get_item(const struct operation *o)
{
    const struct held *const list = o->inputs[0];
    int64_t index;
    if (!list->is_list || !held_integer(o->inputs[1], &index) || (uint64_t)index >= list->item_count) {
        cannot(o);
        return;
    }
    if (list->items[index]) {
        operation_give_rest(o, held_share(list->items[index]));
        return;
    }
    const struct dims d = item_shape(list, o->inputs[2]);
    if (dims_product(d) < 0)
        cannot(o);
    else if (machine_spend_work(o->machine, o->node, list->item_count * WORK_OF_AN_ITEM))
        operation_give_rest(o, make_tensor(o, o->node->outputs->dtype, d));
}

static void stack(const struct operation *o)
{
    const struct held *const list = o->inputs[0];
    const enum dtype dtype = dtype_base(o->node->outputs->dtype);
    const struct dims d = dims_insert(item_shape(list, o->inputs[1]), 0, (int64_t)list->item_count);
    bool fits = list->is_list && dims_product(d) >= 0;
    for (size_t i = 0; i < list->item_count; i++)
        fits = fits && (!list->items[i] || list->items[i]->array.dtype == dtype);
    if (!machine_spend_work(o->machine, o->node, list->item_count * WORK_OF_AN_ITEM))
        return;
    if (!fits) {
        if (o->machine->is_rehearsal)
            operation_give_rest(o, held_in_state(o->machine, HELD_PRESENT));
        else
            cannot(o);
        return;
    }
    struct held *const whole = make_tensor(o, dtype, d);
    for (size_t i = 0; whole && whole->copy && i < list->item_count; i++) {
        const struct held *const item = list->items[i];
        if (!item || !item->array.data)
            continue;
        const size_t bytes = item->array.count * array_element_size(dtype);
        memcpy(whole->copy + i * bytes, item->array.data, bytes);
        whole->culprit = whole->culprit ? whole->culprit : item->culprit;
    }
    operation_give_rest(o, whole);
}

static void length(const struct operation *o)
{
    if (!o->inputs[0]->is_list) {
        cannot(o);
        return;
    }
    operation_give_rest(o, held_of_integer(o->machine, (int32_t)o->inputs[0]->item_count));
}

const struct builtin list_builtins[] = {
    {"TensorListReserve", reserve, 2},
    {"TensorListFromTensor", from_tensor, 1},
    {"TensorListSetItem", set_item, 3},
    {"TensorListGetItem", get_item, 3},
    {"TensorListStack", stack, 2},
    {"TensorListLength", length, 1},
    {0},
};
