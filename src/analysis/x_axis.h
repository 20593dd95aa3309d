/* Where points lie along an axis of steps or of time, and finding points by that. */
#pragma once

#include "analysis/range.h"
#include "model/chain.h"

struct x_axis {
    bool by_time;
    double origin; /* subtracted from times */
};

static inline double x_axis_place(struct x_axis axis, int64_t step, double wall_time)
{
    return axis.by_time ? wall_time - axis.origin : (double)step;
}

static inline struct range x_axis_block_range(struct x_axis axis, const struct block *b)
{
    return (struct range){x_axis_place(axis, b->lowest_step, b->earliest),
                          x_axis_place(axis, b->highest_step, b->latest)};
}

/* False for the points of a log that records no wall times. */
static inline bool x_axis_has_times(const struct chain *chain)
{
    return !isnan(chain->at[0].block->earliest) || !isnan(VEC_LAST(chain).block->earliest);
}

/* The axis that measures time from the chain's first point that has one. */
struct x_axis x_axis_relative(const struct chain *chain);
/* Widens the range to hold the chain's points; only those above zero if `positive`. */
void x_axis_extend(struct x_axis axis, const struct chain *chain, bool positive, struct range *range);

enum seek { SEEK_AT_OR_BEFORE = -1, SEEK_NEAREST = 0, SEEK_AT_OR_AFTER = 1 };

/* The index of the point closest to x on the given side. False if there is none. */
bool x_axis_seek(struct x_axis axis, const struct chain *chain, double x, enum seek side, uint64_t *index);
