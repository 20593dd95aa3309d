#include "report/runs/seen_points.h"

#include "base/hash.h"

bool seen_has(const struct seen_strand *seen, struct point point)
{
    return seen->others.len && map_get(&seen->others, point_hash(point));
}

static void remember_each(struct seen_strand *seen, const struct chain *points, size_t first_link)
{
    for (size_t i = first_link; i < points->len; i++) {
        const struct block *const b = points->at[i].block;
        struct block_points p;
        block_unpack(b, &p);
        for (size_t j = 0; j < b->count; j++)
            map_put(&seen->others, point_hash((struct point){p.steps[j], p.times[j], block_value(b, j)}), seen);
    }
}

/* Times that are not known rule nothing out. */
static bool may_share_points(const struct chain *a, const struct chain *b)
{
    return !(VEC_LAST(a).block->latest < b->at[0].block->earliest ||
             VEC_LAST(b).block->latest < a->at[0].block->earliest);
}

static bool is_in_series(const struct series *s, uint64_t id)
{
    const struct strand *t = s->strands;
    while (t && t->id != id)
        t = t->next;
    return t != NULL;
}

/* Takes over what was seen of a strand that is gone, if the new one may repeat it. */
static void inherit(struct seen_strand *seen, const struct strand *strand, struct seen_strand *gone)
{
    seen->is_rewritten = seen->is_rewritten || strand->file->size <= gone->file_size ||
                         !point_same(chain_point(&strand->all, 0), chain_point(&gone->points, 0));
    if (chain_starts_with(&strand->all, &gone->points)) {
        /* Keep the old strand's points, since the new strand may also vanish before it is finished. */
        if (chain_count(&gone->points) > seen->count) {
            chain_free(&seen->points);
            seen->points = gone->points;
            gone->points = (struct chain){0};
            seen->count = chain_count(&seen->points);
        }
        seen->resume = MAX(seen->resume, gone->resume);
        chain_free(&gone->points);
    } else if (may_share_points(&strand->all, &gone->points)) {
        remember_each(seen, &gone->points, 0);
    }
}

/* Points written out of order are inserted among those already seen, which shifts their positions. */
static struct seen_strand *allow_for_reordering(struct seen_strand *seen, const struct strand *strand)
{
    if (chain_starts_with(&strand->all, &seen->points))
        return seen;
    const size_t same = chain_links_shared(&seen->points, 0, &strand->all);
    remember_each(seen, &seen->points, same);
    chain_truncate(&seen->points, same);
    seen->count = chain_count(&seen->points);
    seen->resume = MIN(seen->resume, seen->count);
    return seen;
}

struct seen_strand *seen_in(struct seen_points *all, const struct model *m, const struct series *s,
                            const struct strand *strand)
{
    struct seen_strand *seen = map_get(&all->by_strand, strand->id);
    if (seen)
        return allow_for_reordering(seen, strand);
    const uint64_t series = hash_mix(hash_mix(0, map_key(s->run->name)), series_key(s->tag, s->kind));
    const uint64_t first_point = hash_mix(point_hash(chain_point(&strand->all, 0)), series_key(s->tag, s->kind));
    seen = xmalloc(sizeof *seen);
    *seen = (struct seen_strand){.id = strand->id, .run = s->run->name, .next = map_get(&all->by_series, series)};
    for (struct seen_strand *other = seen->next; other; other = other->next)
        if (other->points.len && !is_in_series(s, other->id))
            inherit(seen, strand, other);
    /* The run's directory may have been renamed. */
    struct seen_strand *const twin = map_get(&all->by_first_point, first_point);
    if (twin && twin->points.len && !model_run(m, twin->run))
        inherit(seen, strand, twin);
    map_put(&all->by_strand, strand->id, seen);
    map_put(&all->by_series, series, seen);
    map_put(&all->by_first_point, first_point, seen);
    return seen;
}

void seen_finish(struct seen_strand *seen, const struct strand *strand)
{
    size_t at = 0;
    chain_mirror(&seen->points, &at, &strand->all, &(size_t){0});
    seen->count = chain_count(&strand->all);
    seen->file_size = strand->file->size;
}
