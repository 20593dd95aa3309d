#include "query/histogram/histogram_history.h"

#include <math.h>
#include <string.h>

void envelope_join(struct envelope *e, const struct envelope *other)
{
    if (!e->count || !other->count) {
        *e = e->count ? *e : *other;
        return;
    }
    e->count += other->count;
    for (size_t i = 0; i < MEDIAN; i++) {
        e->percentiles[i] = fmin(e->percentiles[i], other->percentiles[i]);
        e->percentiles[HIGHEST - i] = fmax(e->percentiles[HIGHEST - i], other->percentiles[HIGHEST - i]);
    }
    const double weight = (double)other->count / (double)e->count;
    e->percentiles[MEDIAN] += (other->percentiles[MEDIAN] - e->percentiles[MEDIAN]) * weight;
}

void slice_rebin(const struct slice *s, const struct bins *into)
{
    const double lo = s->envelope.percentiles[0];
    const double hi = s->envelope.percentiles[HIGHEST];
    const double len = (double)into->len;
    const double start = (s->origin - into->lo) / (into->hi - into->lo) * len;
    const double stride = s->width / (into->hi - into->lo) * len;
    for (int i = 0; i < SLICE_BINS; i++) {
        const double from = start + i * stride;
        const double left = s->origin + i * s->width;
        if (s->shares[i] == 0)
            continue;
        /* The fast path: most source bins lie within one target bin, and every frame processes them all. */
        if (from >= 0 && from + stride < len && (int)from == (int)(from + stride))
            into->counts[(int)from] += s->shares[i];
        else
            bins_add(into, (struct bucket){CLAMP(left, lo, hi), CLAMP(left + s->width, lo, hi), s->shares[i]});
    }
}

static struct bins bins_of(struct slice *s)
{
    return (struct bins){s->origin, s->origin + SLICE_BINS * s->width, s->shares, SLICE_BINS};
}

/* Takes in more percentiles, and moves or widens the bins if they no longer reach. */
static void widen(struct slice *s, const struct envelope *more)
{
    struct envelope joined = s->envelope;
    envelope_join(&joined, more);
    const double lo = joined.percentiles[0];
    const double hi = joined.percentiles[HIGHEST];
    if (joined.count && (!s->envelope.count || lo < s->origin || hi >= bins_of(s).hi)) {
        const double finest = fmax(fmax(fabs(lo), fabs(hi)) * 0x1p-44, 0x1p-1000);
        const struct slice before = *s;
        int exponent;
        frexp(fmax((hi - lo) / (SLICE_BINS - 1), finest), &exponent);
        s->width = fmax(ldexp(1, exponent), before.width);
        s->origin = floor(lo / s->width) * s->width;
        memset(s->shares, 0, sizeof s->shares);
        const struct bins bins = bins_of(s);
        slice_rebin(&before, &bins);
    }
    s->envelope = joined;
}

static void join_slices(struct slice *s, const struct slice *next)
{
    s->last_step = next->last_step;
    s->flawed = s->flawed || next->flawed;
    widen(s, &next->envelope);
    const struct bins bins = bins_of(s);
    slice_rebin(next, &bins);
}

static void fold(struct histogram_history *history)
{
    struct slice *const slices = history->slices.at;
    history->slices.len /= 2;
    history->folds++;
    VEC_EACH (i, &history->slices) {
        memmove(&slices[i], &slices[2 * i], sizeof *slices);
        join_slices(&slices[i], &slices[2 * i + 1]);
    }
}

static void add_histogram(struct slice *s, const struct histogram *h)
{
    const struct percentiles percentiles = percentiles_of(h);
    s->flawed = s->flawed || percentiles.flawed;
    if (percentiles.finite == 0)
        return;
    struct envelope own = {.count = 1};
    memcpy(own.percentiles, percentiles.at, sizeof own.percentiles);
    widen(s, &own);
    const struct bins bins = bins_of(s);
    for (size_t i = 0; i < h->len; i++)
        bins_add(&bins,
                 (struct bucket){h->buckets[i].left, h->buckets[i].right, h->buckets[i].count / percentiles.finite});
}

void histogram_history_add(struct histogram_history *history, int64_t step, const struct histogram *h)
{
    if (history->count >> history->folds == MOST_SLICES)
        fold(history);
    if (history->count >> history->folds == history->slices.len)
        VEC_PUSH(&history->slices, (struct slice){.first_step = step});
    struct slice *const s = &VEC_LAST(&history->slices);
    s->last_step = step;
    s->flawed = s->flawed || !h;
    history->count++;
    history->unreadable += !h;
    if (h)
        add_histogram(s, h);
}

struct histogram_history histogram_history_copy(const struct histogram_history *history)
{
    struct histogram_history copy = {
        .folds = history->folds, .count = history->count, .unreadable = history->unreadable};
    if (history->slices.len) {
        VEC_RESERVE(&copy.slices, history->slices.len + 1);
        memcpy(copy.slices.at, history->slices.at, history->slices.len * sizeof *history->slices.at);
        copy.slices.len = history->slices.len;
    }
    return copy;
}

void histogram_history_free(struct histogram_history *history)
{
    VEC_FREE(&history->slices);
    *history = (struct histogram_history){0};
}
