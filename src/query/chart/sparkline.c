#include "query/chart/sparkline.h"

#include "analysis/x_axis.h"
#include "base/quantile.h"
#include "text/blocks.h"

#include <float.h>
#include <math.h>

/* From this many blocks to a cell, a block counts wholly in the cell where it starts. */
enum { COARSE_BLOCKS = 8 };
/* Where a flat line lies. */
#define FLAT_SHARE 0.4

struct cells {
    size_t count;
    double means[SPARKLINE_MAX], highest[SPARKLINE_MAX];
};

static void sum_cells(const struct chain *chain, struct cells *c)
{
    const uint64_t total = chain_count(chain);
    const uint64_t cells = c->count;
    const bool coarse = total / cells >= (uint64_t)COARSE_BLOCKS * BLOCK_POINTS;
    uint64_t counts[SPARKLINE_MAX] = {0};
    for (size_t i = 0; i < cells; i++)
        c->highest[i] = -INFINITY;
    VEC_EACH (i, chain) {
        const struct link *const link = &chain->at[i];
        if (coarse) {
            const uint64_t cell = link->start * cells / total;
            c->means[cell] += link->block->nonfinite ? (double)NAN : link->block->sum;
            c->highest[cell] = MAX(link->block->max, c->highest[cell]);
            counts[cell] += link->block->count;
            continue;
        }
        double values[BLOCK_POINTS];
        block_values(link->block, values);
        for (size_t j = 0; j < link->block->count;) {
            const uint64_t cell = (link->start + j) * cells / total;
            const uint64_t cell_end = ((cell + 1) * total + cells - 1) / cells;
            for (; j < link->block->count && link->start + j < cell_end; j++, counts[cell]++) {
                c->means[cell] += values[j];
                c->highest[cell] = MAX(values[j], c->highest[cell]);
            }
        }
    }
    for (size_t i = 0; i < cells; i++)
        c->means[i] /= (double)counts[i];
}

/* A mean would hide a spike, so a cell whose peak stands far above its neighbours' shows that instead. */
static void keep_spikes(struct cells *c)
{
    enum { TIMES_THE_USUAL = 5 };
    double excesses[SPARKLINE_MAX];
    size_t count = 0;
    for (size_t i = 0; i < c->count; i++)
        if (isfinite(c->highest[i] - c->means[i]))
            excesses[count++] = c->highest[i] - c->means[i];
    const double least = count ? TIMES_THE_USUAL * quantile_of(excesses, count, 0.6) : 0;
    for (size_t i = 1; i < c->count; i++)
        if (c->highest[i] - c->means[i] > least && c->highest[i] - c->highest[i - 1] > least)
            c->means[i] = c->highest[i];
}

/* The least span that the levels cover, so that noise alone takes up only about three. Cells are noise if they often
 * turn. */
static double least_span(const struct cells *c, struct range range)
{
    enum { TIMES_THE_NOISE = 14, FEWEST_CHANGES = 7 };
    double changes[SPARKLINE_MAX];
    size_t count = 0;
    size_t turns = 0;
    double previous = 0;
    for (size_t i = 1; i < c->count; i++) {
        const double change = c->means[i] - c->means[i - 1];
        if (!isfinite(change))
            continue;
        turns += change * previous < 0;
        previous = change;
        changes[count++] = fabs(change);
    }
    if (count < FEWEST_CHANGES || 3 * turns < count)
        return 0;
    return fmin(TIMES_THE_NOISE * quantile_of(changes, count, 0.5), 2 * fmax(fabs(range.lo), fabs(range.hi)));
}

static int compute_levels(const struct series *s, int width, int8_t levels[SPARKLINE_MAX])
{
    const struct chain *const chain = series_current(s);
    struct cells c = {MIN((uint64_t)CLAMP(width, 0, SPARKLINE_MAX), chain_count(chain))};
    if (c.count == 0)
        return 0;
    sum_cells(chain, &c);
    keep_spikes(&c);
    struct range range = EMPTY_RANGE;
    for (size_t i = 0; i < c.count; i++)
        if (isfinite(c.means[i]))
            range_include(&range, c.means[i], c.means[i]);
    /* In halves, which keeps the span of the largest doubles finite. */
    const double own = range.hi / 2 - range.lo / 2;
    const double span = fmax(own, fmin(least_span(&c, range), DBL_MAX) / 2);
    const bool flat = span <= fabs(range.hi) * 1e-12; /* rounding in the sums is not a trend */
    for (size_t i = 0; i < c.count; i++) {
        const double share = flat ? FLAT_SHARE : (c.means[i] / 2 - range.lo / 2 + FLAT_SHARE * (span - own)) / span;
        levels[i] = (int8_t)(isfinite(c.means[i]) ? lround(share * (SPARKLINE_LEVELS - 1)) : SPARKLINE_NONFINITE);
    }
    return (int)c.count;
}

int sparkline_levels(const struct series *s, int width, int8_t levels[SPARKLINE_MAX])
{
    /* A series' version is unique among all series, so it alone says whether a result still holds. */
    static struct remembered {
        uint64_t version;
        int width, count;
        int8_t levels[SPARKLINE_MAX];
    } memory[509];
    const uint64_t version = s->version;
    struct remembered *const r = &memory[version % COUNT_OF(memory)];
    if (r->version != version || r->width != width) {
        r->version = version;
        r->width = width;
        r->count = compute_levels(s, width, r->levels);
    }
    memcpy(levels, r->levels, sizeof r->levels);
    return r->count;
}

const char *sparkline_glyph(int8_t level)
{
    /* No full block, so that the rows of a list stay apart. */
    return level == SPARKLINE_NONFINITE ? "✕" : lower_block(level + 1);
}
