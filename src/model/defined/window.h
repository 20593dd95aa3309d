/* The mean of the last few values. Nothing is ever subtracted, so a spike or a NaN leaves no trace once it has passed.
 */
#pragma once

#include "base/vec.h"

/* A zeroed one is empty. */
struct window {
    /* From `next` on, sums of the previous lap's values from there to its end. Before it, this lap's values. */
    VEC(double) ring;
    size_t next;
    double sum; /* of this lap's */
};

/* Returns the mean of the last `width` values, or of all if they are fewer. The width must not change. */
static inline double window_add(struct window *w, size_t width, double value)
{
    if (w->next == width) {
        for (size_t i = width - 1; i-- > 0;)
            w->ring.at[i] += w->ring.at[i + 1];
        w->next = 0;
        w->sum = 0;
    }
    if (w->next == w->ring.len)
        VEC_PUSH(&w->ring, 0);
    w->ring.at[w->next++] = value;
    w->sum += value;
    return (w->sum + (w->next < w->ring.len ? w->ring.at[w->next] : 0)) / (double)w->ring.len;
}

static inline void window_free(struct window *w)
{
    VEC_FREE(&w->ring);
}
