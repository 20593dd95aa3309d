/* Whether two logs show the same curve, though one may be rounded, sparser, or numbered differently. */
#pragma once

#include "model/point_iterator.h"

/* The points of a chain from `from` up to `to`, among which steps never go back. There is at least one. */
struct stretch {
    const struct chain *points;
    uint64_t from, to;
};

static inline struct stretch stretch_of(const struct chain *points)
{
    return (struct stretch){points, 0, chain_count(points)};
}

/* Half a unit in the last decimal that the value needs, or else what float32 may have lost. */
double rounding_of(double value);

/* Sets the iterator, whose chain is the stretch's, to the first point at or after the step. False if there is none. */
bool stretch_seek(struct stretch s, int64_t step, struct point_iterator *at);

/* Of a sample of the points. */
struct agreement {
    bool agrees;      /* at two or more distinct values */
    bool differs;     /* they share steps, and agree in no way of numbering them */
    bool parts;       /* they differ only after agreeing for a while */
    uint32_t values;  /* distinct ones */
    uint32_t turns;   /* between rising and falling */
    double digits;    /* that agree, beyond each value's first */
    double lag;       /* the mean seconds between the two logs' times; NaN if either has none */
    double zoned_lag; /* the same, allowing for any time zone */
    double seconds;   /* that the sample spans */
    double interval;  /* the mean seconds between the sparser curve's points */
};

struct agreement stretches_compare(struct stretch a, struct stretch b);
/* Whether `b` has a's values at the last steps that they share. */
bool stretches_end_alike(struct stretch a, struct stretch b);
