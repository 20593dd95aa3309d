/* Colours are gathered in bins of similar ones. The group of bins that is worst served by its mean is halved until
 * there are enough groups. */
#include "ui/term/palette.h"

enum { CHANNELS = 3, BIN_BITS = 6, BINS = 1 << CHANNELS * BIN_BITS };

struct bin {
    uint64_t sums[CHANNELS], count;
    uint32_t key;
};

typedef VEC(struct bin) bin_list;

struct group {
    size_t first, end; /* of the bins */
    double mean[CHANNELS];
    double error; /* along the widest channel */
    int widest;
};

static double level_of(const struct bin *b, int channel)
{
    return (double)b->sums[channel] / (double)b->count;
}

static struct group group_of(const struct bin *bins, size_t first, size_t end)
{
    struct group g = {first, end};
    for (int c = 0; c < CHANNELS; c++) {
        double count = 0;
        double sum = 0;
        double squares = 0;
        for (size_t i = first; i < end; i++) {
            count += (double)bins[i].count;
            sum += (double)bins[i].sums[c];
            squares += (double)bins[i].sums[c] * level_of(&bins[i], c);
        }
        g.mean[c] = sum / count;
        const double error = end - first > 1 ? squares - sum * g.mean[c] : 0;
        g.widest = error > g.error ? c : g.widest;
        g.error = MAX(error, g.error);
    }
    return g;
}

/* Moves the bins below the mean to the front, and returns where the others start. Neither part is empty. */
static size_t split(struct bin *bins, const struct group *g)
{
    size_t middle = g->first;
    for (size_t i = g->first; i < g->end; i++) {
        if (level_of(&bins[i], g->widest) < g->mean[g->widest]) {
            const struct bin moved = bins[i];
            bins[i] = bins[middle];
            bins[middle++] = moved;
        }
    }
    return CLAMP(middle, g->first + 1, g->end - 1);
}

static unsigned mixed(uint8_t level, uint8_t alpha, uint8_t background)
{
    return (level * (unsigned)alpha + background * (255U - alpha) + 127) / 255;
}

/* Leaves each pixel's bin in `keys`, and each bin's place in the list, from 1, in `places`. */
static void gather(bin_list *bins, const struct raster *r, struct rgb background, uint32_t *keys, uint32_t *places)
{
    for (size_t i = 0; i < (size_t)r->width * (size_t)r->height; i++) {
        const struct rgba p = r->pixels[i];
        if (!p.alpha)
            continue;
        const unsigned levels[CHANNELS] = {mixed(p.red, p.alpha, background.red),
                                           mixed(p.green, p.alpha, background.green),
                                           mixed(p.blue, p.alpha, background.blue)};
        /* A grey picture has so few colours that each can have a bin. */
        const bool grey = levels[0] == levels[1] && levels[1] == levels[2];
        const unsigned shift = 8 - BIN_BITS;
        keys[i] =
            (uint32_t)(grey ? BINS + levels[0]
                            : (levels[0] >> shift << BIN_BITS | levels[1] >> shift) << BIN_BITS | levels[2] >> shift);
        if (!places[keys[i]]) {
            VEC_PUSH(bins, (struct bin){.key = keys[i]});
            places[keys[i]] = (uint32_t)bins->len;
        }
        struct bin *const b = &bins->at[places[keys[i]] - 1];
        for (int c = 0; c < CHANNELS; c++)
            b->sums[c] += levels[c];
        b->count++;
    }
}

void palette_choose(struct palette *out, const struct raster *r, struct rgb background, int most)
{
    const size_t pixels = (size_t)r->width * (size_t)r->height;
    uint32_t *const keys = xcalloc(pixels, sizeof *keys);
    uint32_t *const places = xcalloc(BINS + UINT8_MAX + 1, sizeof *places);
    struct group groups[MOST_COLOURS];
    bin_list bins = {0};
    gather(&bins, r, background, keys, places);
    out->count = bins.len > 0;
    if (bins.len)
        groups[0] = group_of(bins.at, 0, bins.len);
    while (bins.len && out->count < MIN(most, MOST_COLOURS)) {
        struct group *worst = groups;
        for (int i = 1; i < out->count; i++)
            worst = groups[i].error > worst->error ? &groups[i] : worst;
        if (worst->error <= 0)
            break;
        const size_t middle = split(bins.at, worst);
        groups[out->count++] = group_of(bins.at, middle, worst->end);
        *worst = group_of(bins.at, worst->first, middle);
    }
    for (int i = 0; i < out->count; i++) {
        const double *const mean = groups[i].mean;
        out->colours[i] = (struct rgb){(uint8_t)(mean[0] + 0.5), (uint8_t)(mean[1] + 0.5), (uint8_t)(mean[2] + 0.5)};
        for (size_t j = groups[i].first; j < groups[i].end; j++)
            places[bins.at[j].key] = (uint32_t)i;
    }
    out->indices = xmalloc(pixels);
    for (size_t i = 0; i < pixels; i++)
        out->indices[i] = r->pixels[i].alpha ? (uint8_t)places[keys[i]] : NO_COLOUR;
    VEC_FREE(&bins);
    free(places);
    free(keys);
}
