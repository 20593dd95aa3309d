/* The mean and spread of a few values, by Welford's method. A zeroed one is empty. */
#pragma once

#include <math.h>
#include <stdint.h>

struct moments {
    uint32_t count;
    double mean, squares, min, max;
};

/* Skips NaN and Inf. */
static inline void moments_add(struct moments *m, double value)
{
    if (!isfinite(value))
        return;
    const double change = value - m->mean;
    m->min = m->count && m->min < value ? m->min : value;
    m->max = m->count && m->max > value ? m->max : value;
    m->mean += change / ++m->count;
    m->squares += change * (value - m->mean);
}

static inline void moments_merge(struct moments *m, const struct moments *other)
{
    if (!m->count || !other->count) {
        *m = m->count ? *m : *other;
        return;
    }
    const double change = other->mean - m->mean;
    const double share = (double)other->count / (m->count + other->count);
    m->squares += other->squares + change * change * m->count * share;
    m->mean += change * share;
    m->count += other->count;
    m->min = fmin(m->min, other->min);
    m->max = fmax(m->max, other->max);
}

/* NaN if there are no values. */
static inline double moments_mean(const struct moments *m)
{
    return m->count ? m->mean : (double)NAN;
}

/* The sample standard deviation; NaN for fewer than two values. */
static inline double moments_deviation(const struct moments *m)
{
    return m->count > 1 ? sqrt(m->squares / (m->count - 1)) : (double)NAN;
}
