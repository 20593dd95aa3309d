#include "query/chart/sparkline.h"

#include "analysis/x_axis.h"
#include "text/blocks.h"

#include <math.h>

/* From this many blocks to a cell, a block counts wholly in the cell where it starts. */
enum { COARSE_BLOCKS = 8 };

static void sum_cells(const struct chain *chain, uint64_t cells, double *sums, uint64_t *counts)
{
    const uint64_t total = chain_count(chain);
    const bool coarse = total / cells >= (uint64_t)COARSE_BLOCKS * BLOCK_POINTS;
    VEC_EACH (i, chain) {
        const struct link *const link = &chain->at[i];
        if (coarse) {
            const uint64_t cell = link->start * cells / total;
            sums[cell] += link->block->nonfinite ? (double)NAN : link->block->sum;
            counts[cell] += link->block->count;
            continue;
        }
        double values[BLOCK_POINTS];
        block_values(link->block, values);
        for (size_t j = 0; j < link->block->count;) {
            const uint64_t cell = (link->start + j) * cells / total;
            const uint64_t cell_end = ((cell + 1) * total + cells - 1) / cells;
            for (; j < link->block->count && link->start + j < cell_end; j++, counts[cell]++)
                sums[cell] += values[j];
        }
    }
}

static int compute_levels(const struct series *s, int width, int8_t levels[SPARKLINE_MAX])
{
    const struct chain *const chain = series_current(s);
    const uint64_t cells = MIN((uint64_t)CLAMP(width, 0, SPARKLINE_MAX), chain_count(chain));
    double means[SPARKLINE_MAX] = {0};
    uint64_t counts[SPARKLINE_MAX] = {0};
    if (cells == 0)
        return 0;
    sum_cells(chain, cells, means, counts);
    struct range range = EMPTY_RANGE;
    for (size_t i = 0; i < cells; i++) {
        means[i] /= (double)counts[i];
        if (isfinite(means[i]))
            range_include(&range, means[i], means[i]);
    }
    const double span = range.hi / 2 - range.lo / 2;
    const bool flat = span <= fabs(range.hi) * 1e-12; /* rounding in the sums is not a trend */
    for (size_t i = 0; i < cells; i++) {
        const double share = flat ? 0.4 : (means[i] / 2 - range.lo / 2) / span;
        levels[i] = (int8_t)(isfinite(means[i]) ? lround(share * (SPARKLINE_LEVELS - 1)) : SPARKLINE_NONFINITE);
    }
    return (int)cells;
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
