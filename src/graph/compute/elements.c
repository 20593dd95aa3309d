#include "graph/compute/elements.h"

const struct array *in_numbers(const struct kernel_call *call, size_t slot, size_t count)
{
    const struct array *const a = in_fact(call->step, slot)->value;
    return a && has_numbers(a) && a->count == count ? a : NULL;
}

double attr_real(const struct node *n, const char *key, double otherwise)
{
    const union attr_item *const item = node_item(n, key, ATTR_FLOAT, 0);
    return item ? (double)item->real : otherwise;
}

bool lines_along(const struct array *a, int64_t axis, struct lines *out)
{
    const struct walk w = walk_over(a->shape);
    const int at = axis_within(axis, w.dims.rank);
    if (at < 0 || !a->count)
        return false;
    *out = (struct lines){a->count / (size_t)w.dims.at[at], (size_t)w.dims.at[at], w.stride[at]};
    return true;
}

bool copy_run(struct array *to, size_t to_index, const struct array *from, size_t from_index, size_t count)
{
    const size_t size = array_element_size(to->dtype);
    if (to->dtype != from->dtype || to_index > to->count || count > to->count - to_index || from_index > from->count ||
        count > from->count - from_index)
        return false;
    memcpy(to->data + to_index * size, from->data + from_index * size, count * size);
    return true;
}

bool copy_walk(struct array *to, const struct array *from, struct walk w)
{
    if (to->dtype != from->dtype || dims_product(w.dims) != (int64_t)to->count)
        return false;
    const size_t size = array_element_size(to->dtype);
    size_t step;
    const size_t run = walk_take_run(&w, 1, &step);
    for (size_t i = 0; i < to->count; i += run, walk_next(&w)) {
        if (step == 1 && !copy_run(to, i, from, w.at, run))
            return false;
        for (size_t j = 0, at = w.at; step != 1 && j < run; j++, at += step) {
            if (at >= from->count)
                return false;
            /* A copy of a constant size needs no call. */
            if (size == sizeof(float))
                memcpy(to->data + (i + j) * size, from->data + at * size, sizeof(float));
            else
                memcpy(to->data + (i + j) * size, from->data + at * size, size);
        }
    }
    return true;
}

bool convert_elements(struct array *to, const struct array *from)
{
    bool ok = dtype_is_real(from->dtype) && array_can_store(to->dtype) && from->count == to->count;
    if (ok && to->dtype == from->dtype)
        return copy_run(to, 0, from, 0, to->count);
    for (size_t i = 0; ok && i < to->count; i++)
        ok = array_store(to, i, array_number(from, i));
    return ok;
}
