#include "query/chart/smooth.h"

#include "base/clock.h"

#include <math.h>

/* Too small to change 1 - decay. */
#define NEGLIGIBLE 1e-17
enum { EASING = 20 };

void smooth_values(struct average *state, double weight, double *values, size_t count)
{
    struct average a = *state;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        const double own = isinf(a.seen) ? weight : fmin(weight, a.seen / (a.seen + EASING));
        a.seen = own < weight ? a.seen + 1 : (double)INFINITY;
        values[i] = a.sum = own * a.sum + (1 - own) * values[i];
        if (a.decay > NEGLIGIBLE) {
            a.decay *= weight;
            values[i] /= 1 - a.decay;
        }
    }
    *state = a;
}

/* The usual case, two points at a time: each result then depends on the one two back, which halves the time. */
static void sum_up_steady(struct smoothed_block *out, double weight, const double *values, size_t count)
{
    const double rest = 1 - weight;
    double average = out->before.sum;
    double min = INFINITY;
    double max = -INFINITY;
    double sum = 0;
    out->first = weight * average + rest * values[0];
    for (size_t i = 0; i < count; i += 2) {
        const double even = weight * average + rest * values[i];
        average = weight * weight * average + (rest * weight * values[i] + rest * values[i + 1]);
        min = MIN(MIN(even, average), min);
        max = MAX(MAX(even, average), max);
        sum += even + average;
    }
    out->after.sum = out->last = average;
    out->min = min;
    out->max = max;
    out->sum = sum;
}

static struct smoothed_block sum_up(const struct link *link, struct average before, double weight)
{
    const size_t count = link->block->count;
    struct smoothed_block out = {link->serial, before, before, .min = INFINITY, .max = -INFINITY};
    double values[BLOCK_POINTS];
    block_values(link->block, values);
    if (before.decay <= NEGLIGIBLE && isinf(before.seen) && !link->block->nonfinite && count % 2 == 0) {
        sum_up_steady(&out, weight, values, count);
        return out;
    }
    smooth_values(&out.after, weight, values, count);
    out.first = values[0];
    out.last = values[count - 1];
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            out.min = MIN(values[i], out.min);
            out.max = MAX(values[i], out.max);
            out.sum += values[i];
        }
    }
    return out;
}

bool smoothing_update(struct smoothing *s, const struct chain *chain, double weight, double deadline)
{
    enum { BLOCKS_PER_LOOK_AT_CLOCK = 256 };
    s->blocks.len = s->weight == weight ? s->blocks.len : 0;
    s->weight = weight;
    while (s->blocks.len && !chain_keeps_link(chain, s->blocks.len - 1, VEC_LAST(&s->blocks).serial))
        s->blocks.len--;
    for (size_t done = 1; s->blocks.len < chain->len; done++) {
        if (done % BLOCKS_PER_LOOK_AT_CLOCK == 0 && clock_steady() > deadline)
            return false;
        const struct average before = s->blocks.len ? VEC_LAST(&s->blocks).after
                                      : s->eases_in ? EASED_AVERAGE_START
                                                    : AVERAGE_START;
        const struct smoothed_block next = sum_up(&chain->at[s->blocks.len], before, weight);
        VEC_PUSH(&s->blocks, next);
    }
    return true;
}

double smoothing_at(const struct smoothing *s, const struct chain *chain, uint64_t index)
{
    const size_t position = chain_link_of(chain, index);
    if (position >= s->blocks.len)
        return NAN;
    const size_t within = index - chain->at[position].start;
    struct average state = s->blocks.at[position].before;
    double values[BLOCK_POINTS];
    block_values(chain->at[position].block, values);
    smooth_values(&state, s->weight, values, within + 1);
    return values[within];
}

bool smoothing_would_help(const struct chain *chain)
{
    enum { SAMPLES = 3, POINTS_PER_TURN = 8 };
    size_t seen = 0;
    size_t turns = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        const struct block *const b = chain->at[chain->len * sample / SAMPLES].block;
        double values[BLOCK_POINTS];
        block_values(b, values);
        double last_change = 0;
        for (size_t i = 1; i < b->count; i++) {
            const double change = values[i] - values[i - 1];
            turns += change * last_change < 0;
            seen += isnan(change) ? 0 : 1;
            last_change = change != 0 ? change : last_change;
        }
    }
    return turns * POINTS_PER_TURN > seen;
}

double smoothing_for_density(double points)
{
    static const struct {
        double points, weight;
    } stops[] = {{1e5, 0.999}, {1e4, 0.99}, {1e3, 0.9}, {400, 0.8}, {120, 0.6}};
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (points >= stops[i].points)
            return stops[i].weight;
    return 0;
}
