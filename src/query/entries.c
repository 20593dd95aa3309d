#include "query/entries.h"

static uint64_t distance(int64_t a, int64_t b)
{
    return (uint64_t)MAX(a, b) - (uint64_t)MIN(a, b);
}

uint64_t entries_nearest(const struct series *s, int64_t step)
{
    /* A block's extremes bound the answer, so most blocks stay unopened. */
    uint64_t bound = UINT64_MAX;
    VEC_EACH (i, &s->all) {
        const struct block *const b = s->all.at[i].block;
        bound = MIN(bound, MIN(distance(b->lowest_step, step), distance(b->highest_step, step)));
    }
    uint64_t found = NO_POINT;
    for (size_t i = s->all.len; i-- > 0 && (bound || found == NO_POINT);) {
        const struct block *const b = s->all.at[i].block;
        if (distance(CLAMP(step, b->lowest_step, b->highest_step), step) > bound)
            continue;
        struct block_points points;
        block_unpack(b, &points);
        for (size_t j = b->count; j-- > 0;) {
            const uint64_t apart = distance(points.steps[j], step);
            if (apart < bound || (apart == bound && found == NO_POINT)) {
                bound = apart;
                found = s->all.at[i].start + j;
            }
        }
    }
    return found;
}

bool entries_advance(const struct series *s)
{
    VEC_EACH (i, &s->all) {
        const struct block *const b = s->all.at[i].block;
        if (!b->ordered || (i && b->first_step < s->all.at[i - 1].block->last_step))
            return false;
    }
    return s->all.at[0].block->first_step < VEC_LAST(&s->all).block->last_step;
}

void entries_list(const struct chain *entries, uint64_t first, size_t count, struct entry_ref *out)
{
    const struct log_file *file = entries->at[chain_link_of(entries, first - (first > 0))].block->file;
    uint64_t since = first ? entry_unpack(chain_point(entries, first - 1).value).offset : 0;
    for (size_t done = 0; done < count;) {
        const struct link *const link = &entries->at[chain_link_of(entries, first + done)];
        const struct block *const b = link->block;
        struct block_points points;
        block_unpack(b, &points);
        since = b->file == file ? since : 0;
        file = b->file;
        for (size_t i = first + done - link->start; i < b->count && done < count; i++, done++) {
            out[done] = log_file_entry(file, (struct point){points.steps[i], points.times[i], block_value(b, i)});
            out[done].since = file->facts.source == SOURCE_WANDB ? since : 0;
            since = out[done].place.offset;
        }
    }
}
