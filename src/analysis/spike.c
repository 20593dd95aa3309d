#include "analysis/spike.h"

#include "analysis/moments.h"
#include "base/clock.h"

enum { FEWEST_FOR_TREND = 8, FEWEST_BEFORE_SPIKE = 8 };

#define MEDIAN_TO_DEVIATION 1.4826 /* for normal noise */
#define TREND_MUST_LEAVE 0.7       /* a trend must cut the deviation below this share of the flat fit's */
/* Lower bounds on the deviation, as shares of the value: for a curve that varies, and for one that has been
 * constant. */
#define LEAST_DEVIATION 1e-3
#define LEAST_DEVIATION_OF_CONSTANT 1e-2

/* Finite values, at positions that count from the end of the window. */
struct window {
    double positions[SPIKE_WINDOW], values[SPIKE_WINDOW];
    size_t count;
    uint64_t end;
};

static double median(const double *values, size_t count)
{
    double sorted[SPIKE_WINDOW] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return count % 2 ? sorted[count / 2] : sorted[count / 2 - 1] / 2 + sorted[count / 2] / 2;
}

static struct expectation fit_with_slope(const struct window *w, double slope)
{
    double rest[SPIKE_WINDOW] = {0};
    for (size_t i = 0; i < w->count; i++)
        rest[i] = w->values[i] - slope * w->positions[i];
    struct expectation fit = {w->count, w->end, median(rest, w->count), slope, 0, 0};
    for (size_t i = 0; i < w->count; i++) {
        rest[i] = fabs(rest[i] - fit.level);
        fit.mean_distance += rest[i] / (double)w->count;
    }
    fit.deviation = MEDIAN_TO_DEVIATION * median(rest, w->count);
    return fit;
}

static struct expectation fit_window(const struct window *w)
{
    const struct expectation flat = fit_with_slope(w, 0);
    if (w->count < FEWEST_FOR_TREND)
        return flat;
    const size_t half = w->count / 2;
    const size_t later = w->count - half;
    const double slope = (median(w->values + later, half) - median(w->values, half)) /
                         (median(w->positions + later, half) - median(w->positions, half));
    const struct expectation sloped = fit_with_slope(w, slope);
    return sloped.deviation < TREND_MUST_LEAVE * flat.deviation ? sloped : flat;
}

struct expectation expectation_before(const struct chain *chain, uint64_t end)
{
    struct window w = {.end = end};
    for (uint64_t i = end - MIN(end, SPIKE_WINDOW); i < end; i++) {
        w.positions[w.count] = -(double)(end - i);
        w.values[w.count] = chain_value(chain, i);
        w.count += isfinite(w.values[w.count]) ? 1 : 0;
    }
    return w.count < FEWEST_TO_EXPECT ? (struct expectation){w.count} : fit_window(&w);
}

double expectation_value(const struct expectation *e, uint64_t index)
{
    return e->level + e->slope * (double)(index - e->end);
}

double expectation_score(const struct expectation *e, uint64_t index, double value)
{
    if (!isfinite(value))
        return INFINITY;
    const double usual = expectation_value(e, index);
    const double size = fabs(usual != 0 ? usual : value);
    const double deviation = e->deviation > 0 || e->slope != 0
                                 ? fmax(e->deviation, LEAST_DEVIATION * size)
                                 : fmax(e->mean_distance, LEAST_DEVIATION_OF_CONSTANT * size);
    return value == usual ? 0 : fabs(value - usual) / deviation;
}

/* The values of one link, after up to a window of those before it. */
struct link_values {
    double values[SPIKE_WINDOW + BLOCK_POINTS];
    size_t first, end; /* the link's own values start at SPIKE_WINDOW */
};

static void fill(struct link_values *s, const struct chain *chain, size_t link)
{
    block_values(chain->at[link].block, s->values + SPIKE_WINDOW);
    s->end = SPIKE_WINDOW + (size_t)chain->at[link].block->count;
    s->first = SPIKE_WINDOW;
    while (link-- > 0 && s->first > 0)
        for (size_t i = chain->at[link].block->count; i-- > 0 && s->first > 0;)
            s->values[--s->first] = number_real(block_value(chain->at[link].block, i));
}

static bool is_far_from_mean(const struct link_values *s, size_t at)
{
    const size_t from = MAX(s->first, at - SPIKE_WINDOW);
    /* Nearly every value lies between two recent ones, which is quickly seen. */
    bool above = false;
    bool below = false;
    for (size_t i = at; i-- > from && !(above && below);) {
        above = above || s->values[i] >= s->values[at];
        below = below || s->values[i] <= s->values[at];
    }
    if ((above && below) || !isfinite(s->values[at]))
        return false;
    struct moments before = {0};
    for (size_t i = from; i < at; i++)
        moments_add(&before, s->values[i]);
    return before.count >= FEWEST_BEFORE_SPIKE &&
           fabs(s->values[at] - before.mean) > SPIKE_SCORE * moments_deviation(&before);
}

static bool is_unusual(const struct chain *chain, uint64_t index)
{
    const struct expectation e = expectation_before(chain, index);
    return expectation_score(&e, index, chain_value(chain, index)) >= SPIKE_SCORE;
}

enum spike_result spike_seek(const struct chain *chain, bool forward, double deadline, uint64_t *index)
{
    struct link_values s;
    for (size_t filled = SIZE_MAX; forward ? *index + 1 < chain_count(chain) : *index > 0;) {
        const uint64_t next = forward ? *index + 1 : *index - 1;
        if (filled == SIZE_MAX || next - chain->at[filled].start >= chain->at[filled].block->count) {
            if (filled != SIZE_MAX && clock_steady() > deadline)
                return SPIKE_UNFINISHED;
            filled = chain_link_of(chain, next);
            fill(&s, chain, filled);
        }
        *index = next;
        if (is_far_from_mean(&s, SPIKE_WINDOW + (size_t)(next - chain->at[filled].start)) && is_unusual(chain, next))
            return SPIKE_FOUND;
    }
    return SPIKE_NONE;
}
