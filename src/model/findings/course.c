#include "model/findings/course.h"

void course_set(struct course *c, const struct series *s, const struct digest *d)
{
    c->series = s;
    c->count = 0;
    c->is_positive = true;
    for (size_t i = 0; s && i < d->count; i++) {
        const double mean = d->at[i].sum / (double)d->at[i].finite;
        if (!isfinite(mean))
            continue;
        c->is_positive = c->is_positive && mean > 0;
        c->means[c->count] = mean;
        c->at[c->count++] = &d->at[i];
    }
}

double course_level(const struct course *c, size_t from, size_t to)
{
    double values[MOST_STRETCHES];
    memcpy(values, c->means + from, (to - from) * sizeof *values);
    return quantile_of(values, to - from, 0.5);
}

double course_mean(const struct course *c, size_t from, size_t to)
{
    double sum = 0;
    for (size_t i = from; i < to; i++)
        sum += c->means[i];
    return sum / (double)(to - from);
}

double course_least(const struct course *c, size_t from, size_t to)
{
    double least = INFINITY;
    for (size_t i = from; i < to; i++)
        least = MIN(c->means[i], least);
    return least;
}

double course_height(const struct course *c, double high, double low)
{
    return c->is_positive ? log(high / low) : high - low;
}

size_t course_find(const struct course *c, int64_t step)
{
    size_t at = 0;
    while (at < c->count && c->at[at]->step < step)
        at++;
    return at;
}

struct point course_first_above(const struct course *c, size_t stretch, double least)
{
    const struct chain *const chain = series_current(c->series);
    const uint64_t first = c->at[stretch]->first;
    for (size_t i = chain_link_of(chain, first); c->at[stretch]->max >= least && i < chain->len; i++) {
        const struct link *const link = &chain->at[i];
        for (size_t j = (size_t)(MAX(first, link->start) - link->start);
             link->block->max >= least && j < link->block->count; j++) {
            const double value = number_real(block_value(link->block, j));
            if (value >= least && isfinite(value))
                return block_point(link->block, j);
        }
    }
    return chain_point(chain, first);
}
