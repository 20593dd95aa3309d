#include "model/continuation.h"

#include "model/jobs/same_curve.h"

static void append_from(struct chain *tail, const struct chain *points, uint64_t index)
{
    size_t link = chain_link_of(points, index);
    if (index > points->at[link].start) {
        bool is_left_out[BLOCK_POINTS] = {false};
        memset(is_left_out, true, index - points->at[link].start);
        chain_link(tail, block_without(points->at[link++].block, is_left_out));
    }
    for (; link < points->len; link++)
        chain_link(tail, block_retain(points->at[link].block));
}

/* Its duplicates are in the order of their sources. */
static void continue_series(struct series *s)
{
    const struct stretch own = {series_current(s), 0, chain_count(series_current(s)) - chain_count(&s->tail)};
    const bool has_one_line = !s->lines && !s->stepless;
    int64_t reached = has_one_line ? chain_point(own.points, own.to - 1).step : 0;
    struct chain tail = {0};
    uint64_t basis = 0;
    for (struct series *twin = s->twin; twin; twin = twin->twin) {
        const struct stretch other = stretch_of(series_current(twin));
        struct point_iterator at;
        at.chain = other.points;
        at.link = NULL;
        twin->is_same_curve = has_one_line && !twin->lines && !twin->stepless && stretches_end_alike(own, other);
        if (!twin->is_same_curve || series_last_block(twin)->last_step <= reached)
            continue;
        stretch_seek(other, reached + 1, &at);
        append_from(&tail, other.points, at.index);
        basis = hash_mix(hash_mix(basis, at.index), twin->version);
        reached = series_last_block(twin)->last_step;
    }
    if (basis == s->tail_basis) {
        chain_free(&tail);
        return;
    }
    chain_free(&s->tail);
    s->tail = tail;
    s->tail_basis = basis;
    s->relinked = true;
    series_settle(s);
}

bool run_continue_series(struct run *run)
{
    for (size_t i = 0; i < run->kind_start[KIND_SCALAR + 1]; i++)
        if (run->series.at[i]->twin || run->series.at[i]->tail.len)
            continue_series(run->series.at[i]);
    VEC_EACH (i, &run->duplicates) {
        const struct series *const twin = run->duplicates.at[i];
        if (twin->is_same_curve && twin->strands->file->facts.source == SOURCE_CONSOLE &&
            metric_is_known(name_bytes(twin->tag)))
            return true;
    }
    return false;
}
