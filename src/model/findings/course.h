/* The course of a curve, as the rules see it: the stretches of its digest that have finite values. */
#pragma once

#include "base/quantile.h"
#include "model/findings/digest.h"
#include "model/series.h"

struct course {
    const struct series *series; /* NULL if the run has none; `count` is then 0 */
    size_t count;
    bool is_positive;
    double means[MOST_STRETCHES];
    const struct digest_stretch *at[MOST_STRETCHES];
};

/* It borrows the digest, which may be NULL if the series is. */
void course_set(struct course *c, const struct series *s, const struct digest *d);

/* These take the stretches from `from` up to `to`, of which there must be one at least. */
double course_level(const struct course *c, size_t from, size_t to); /* the median */
double course_mean(const struct course *c, size_t from, size_t to);
double course_least(const struct course *c, size_t from, size_t to);

/* How far `high` is above `low`: by ratio if the curve is positive, since the noise of a loss grows with it. */
double course_height(const struct course *c, double high, double low);
/* The first stretch that starts at or after the step, or `count`. */
size_t course_find(const struct course *c, int64_t step);
/* The first point of a stretch that is at least `least`; its first if there is none. */
struct point course_first_above(const struct course *c, size_t stretch, double least);
