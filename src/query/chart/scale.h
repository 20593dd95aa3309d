/* An axis: where values fall along it, and round values to label it with. */
#pragma once

#include "base/human.h"

#include <math.h>

struct scale {
    double lo, hi;
    bool log;
    double tick_step; /* 0 unless scale_fit_rows has chosen it */
};

/* 0 at lo and 1 at hi. Halving first keeps the span of the largest doubles finite. */
static inline double scale_position(const struct scale *s, double value)
{
    if (s->log)
        return value > 0 ? (log(value) - log(s->lo)) / (log(s->hi) - log(s->lo)) : -(double)INFINITY;
    return (value / 2 - s->lo / 2) / (s->hi / 2 - s->lo / 2);
}

double scale_value(const struct scale *s, double position);
/* A usable scale around any range: one with no width, or nothing in it, is widened. `margin` is a share of the span. */
struct scale scale_around(double lo, double hi, bool log, double margin);

enum tick_style { TICKS_REAL, TICKS_WHOLE, TICKS_DURATION, TICKS_CLOCK };
enum { MOST_TICKS = 40 };

struct ticks {
    double at[MOST_TICKS];
    struct label labels[MOST_TICKS];
    int count;
    int width; /* of the widest label */
};

/* No more than about `most` ticks. */
void scale_ticks(const struct scale *s, enum tick_style style, int most, struct ticks *out);
/* The least of 1, 2, 5, 10, 20 and so on, times a power of ten, that is not below `least`. */
double round_step(double least);
/* Widens a linear scale a little, so that round ticks fall a whole number of text rows apart. Its ends are in the
 * middle of the first and last of `rows * dots` dots. */
struct scale scale_fit_rows(struct scale s, int rows, int dots);
