/* Which series are most unusual at some step, by the score of spike.h. */
#pragma once

#include "analysis/spike.h"
#include "analysis/x_axis.h"
#include "model/series.h"

/* A step, or a wall time for runs whose steps never advance. */
struct instant {
    bool by_time;
    double x;
};

struct reading {
    bool found; /* false if the series ended before the instant, or began after it */
    struct point point;
    double usual; /* the value that the earlier points predict; NaN if they are too few */
    double score; /* the distance from that, in their deviations; infinite for NaN and Inf; NaN if it is not known */
};

/* The reading at the nearest point. A cause may come a step before its effect, so in a series that is logged densely, a
 * point up to two away is taken instead if it stands out far more. Of several writers, the most unusual is taken. */
struct reading unusual_at(const struct series *s, struct instant at);

struct rank {
    double key;
    size_t index;
};

/* Series in the order of their scores, highest first. A zeroed one is empty, and has no order yet. */
struct ranking {
    VEC(struct rank) order; /* from the last complete ranking */

    struct instant at;
    VEC(struct scored {
        uint64_t version;
        double key;
    }) scored;
    size_t next;
    bool unsorted;
};

enum ranking_result { RANKING_SAME, RANKING_CHANGED, RANKING_UNFINISHED };

/* Updates the ranking, stopping at a clock_steady deadline. If the number of series changes, `order` is emptied at
 * once. */
enum ranking_result ranking_update(struct ranking *r, const struct series *const *series, size_t count,
                                   struct instant at, double deadline);
void ranking_free(struct ranking *r);
