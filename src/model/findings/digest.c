#include "model/findings/digest.h"

#include <math.h>

void digest_clear(struct digest *d)
{
    d->mark = (struct chain_mark){0};
    d->width = 1;
    d->count = 0;
    d->last_step = INT64_MAX;
    d->last_time = NAN;
}

static void absorb(struct digest_stretch *s, uint64_t finite, double sum, double max)
{
    s->finite += finite;
    s->sum += sum;
    s->max = MAX(max, s->max);
}

static void widen(struct digest *d)
{
    for (size_t i = 0; i < d->count; i++)
        if (i % 2)
            absorb(&d->at[i / 2], d->at[i].finite, d->at[i].sum, d->at[i].max);
        else
            d->at[i / 2] = d->at[i];
    d->count = (d->count + 1) / 2;
    d->width *= 2;
}

static void start_stretch(struct digest *d, uint64_t first, int64_t step, double time)
{
    const double pace =
        step > d->last_step ? (time - d->last_time) / ((double)step - (double)d->last_step) : (double)NAN;
    d->at[d->count++] = (struct digest_stretch){first, 0, 0, -INFINITY, step, time, pace};
}

static void add_points(struct digest *d, const struct link *link, size_t from)
{
    struct block_points points;
    block_unpack(link->block, &points);
    for (size_t i = from, end; i < link->block->count; i = end) {
        const uint64_t offset = (link->start + i) & (d->width - 1);
        end = (size_t)MIN(i + d->width - offset, link->block->count);
        if (!offset)
            start_stretch(d, link->start + i, points.steps[i], points.times[i]);
        struct digest_stretch part = d->at[d->count - 1];
        for (size_t j = i; j < end; j++)
            if (isfinite(points.values[j]))
                absorb(&part, 1, points.values[j], points.values[j]);
        d->at[d->count - 1] = part;
        d->last_step = points.steps[end - 1];
        d->last_time = points.times[end - 1];
    }
}

void digest_update(struct digest *d, const struct chain *chain)
{
    const uint64_t count = chain_count(chain);
    if (!chain_has_only_grown(chain, &d->mark))
        digest_clear(d);
    while (count > d->width * MOST_STRETCHES)
        widen(d);
    for (size_t i = d->mark.count < count ? chain_link_of(chain, d->mark.count) : chain->len; i < chain->len; i++) {
        const struct link *const link = &chain->at[i];
        const struct block *const b = link->block;
        if (link->start < d->mark.count || link->start + b->count > d->count * d->width) {
            add_points(d, link, (size_t)(MAX(d->mark.count, link->start) - link->start));
            continue;
        }
        absorb(&d->at[d->count - 1], (uint64_t)(b->count - b->nonfinite), b->sum, b->max);
        d->last_step = b->last_step;
        d->last_time = b->last_time;
    }
}
