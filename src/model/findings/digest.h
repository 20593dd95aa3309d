/* A curve of any length as a few hundred stretches of equally many points. The result does not depend on how the points
 * arrived. */
#pragma once

#include "model/chain.h"

enum { MOST_STRETCHES = 256 };

struct digest_stretch {
    uint64_t first, finite; /* the index of its first point, and how many of its values are finite */
    double sum, max;
    int64_t step; /* these two are of the first point */
    double time;
    double pace; /* seconds a step, from the point before to the first; NaN if it is not known */
};

/* Start with digest_clear. */
struct digest {
    struct chain_mark mark;
    uint64_t width; /* in points; a power of two */
    int64_t last_step;
    double last_time;
    size_t count;
    struct digest_stretch at[MOST_STRETCHES];
};

void digest_clear(struct digest *d);
/* Reads only the points after `mark`, if the chain still starts with those before it. It opens only the blocks in which
 * a stretch starts. Move the mark to the end before updating again. */
void digest_update(struct digest *d, const struct chain *chain);
