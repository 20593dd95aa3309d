/* Many series as the rows of one picture. A cell holds the highest value beneath it, so that no spike is lost. */
#pragma once

#include "query/chart/plot.h"

struct heat_frame {
    const struct name *subject; /* names the set of series; a change restarts the picture */
    enum x_measure axis;        /* not X_TAG */
    struct scale x;
    int columns, rows; /* with fewer rows than series, neighbours share one */
};

/* The highest finite value in view. */
struct heat_peak {
    size_t index; /* of its series */
    double value; /* minus infinity if there is none */
};

/* A zeroed one is empty. */
struct heat_map {
    struct heat_frame frame;
    size_t count;
    VEC(double) cells;            /* row by row: NaN where there is no point, and infinite for NaN or Inf */
    VEC(struct range) row_ranges; /* of the finite cells */
    struct heat_peak peak;        /* when the picture was last finished */

    size_t next;       /* the series that is to be added to `row` */
    uint64_t versions; /* the sum of the series' versions, when the first was added */
    VEC(double) row;
    struct heat_peak peak_so_far;
    struct trace trace;
};

/* Catches up. False if it stopped for the clock_steady deadline. */
bool heat_map_update(struct heat_map *h, const struct series *const *series, size_t count, struct heat_frame frame,
                     double deadline);
void heat_map_free(struct heat_map *h);

/* The first series of a row. */
static inline size_t heat_map_first(const struct heat_map *h, size_t row)
{
    return row * h->count / (size_t)h->frame.rows;
}

/* From values to colours, for the rows from `first` up to `end`. Values that span decades get a logarithmic one. */
struct scale heat_map_scale(const struct heat_map *h, size_t first, size_t end, bool log);
