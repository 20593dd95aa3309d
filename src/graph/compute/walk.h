/* Steps through the elements of a shape in row-major order, keeping a position in another array. */
#pragma once

#include "graph/compute/array.h"

/* Strides and positions count elements, and wrap around to go backwards. */
struct walk {
    struct dims dims;
    size_t stride[LIMIT_INFERRED_RANK];
    int64_t index[LIMIT_INFERRED_RANK];
    size_t at;
};

/* Over the array's own elements, in order. */
static inline struct walk walk_over(struct shape shape)
{
    struct walk w = {.dims = dims_of(shape)};
    size_t stride = 1;
    for (int i = w.dims.rank; i-- > 0; stride *= (size_t)w.dims.at[i])
        w.stride[i] = stride;
    return w;
}

/* Over `over`, with the position in an array of shape `from` that is broadcast to it. False if it cannot be. */
static inline bool walk_broadcast(struct walk *w, struct shape from, struct shape over)
{
    const struct walk own = walk_over(from);
    *w = (struct walk){.dims = dims_of(over)};
    const int added = w->dims.rank - own.dims.rank;
    for (int i = 0; added >= 0 && i < own.dims.rank; i++) {
        if (own.dims.at[i] != 1 && own.dims.at[i] != w->dims.at[added + i])
            return false;
        w->stride[added + i] = own.dims.at[i] == 1 ? 0 : own.stride[i];
    }
    return added >= 0 && own.dims.has_rank && w->dims.has_rank;
}

static inline void walk_next(struct walk *w)
{
    for (int i = w->dims.rank; i-- > 0;) {
        w->at += w->stride[i];
        if (++w->index[i] < w->dims.at[i])
            return;
        w->at -= w->stride[i] * (size_t)w->index[i];
        w->index[i] = 0;
    }
}

/* Takes off the inner axes along which each of several walks over the same sizes moves in even steps, and gives those
 * steps. Returns how many elements that run has; the walks then go from one run to the next. */
static inline size_t walk_take_run(struct walk *walks, size_t count, size_t *steps)
{
    size_t run = 1;
    for (size_t i = 0; i < count; i++)
        steps[i] = 0;
    for (int axis = walks->dims.rank - 1; axis >= 0; axis--) {
        const size_t size = (size_t)walks->dims.at[axis];
        for (size_t i = 0; i < count; i++) {
            if (run == 1)
                steps[i] = size == 1 ? 0 : walks[i].stride[axis];
            else if (size != 1 && walks[i].stride[axis] != steps[i] * run)
                return run;
        }
        run *= size;
        for (size_t i = 0; i < count; i++)
            walks[i].dims.rank--;
    }
    return run;
}
