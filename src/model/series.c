#include "model/series.h"

#include "model/model.h"

#include <math.h>

/* The blocks of a series that has changed somewhere other than at its end, waiting to be chained again. */
struct backlog {
    VEC(struct block *) blocks;
};

static void reset_stats(struct series *s)
{
    s->stats = (struct series_stats){INFINITY, -INFINITY, NO_POINT, NO_POINT, NO_POINT, 0};
}

static void fold_stats(struct series *s, const struct link *links, size_t count)
{
    struct series_stats *const stats = &s->stats;
    const struct link *lowest = NULL;
    const struct link *highest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct block *const b = links[i].block;
        if (b->min < stats->min) {
            stats->min = b->min;
            lowest = &links[i];
        }
        if (b->max > stats->max) {
            stats->max = b->max;
            highest = &links[i];
        }
        if (b->nonfinite && !stats->nonfinite)
            stats->first_nonfinite_at = links[i].start + block_find(b, NAN);
        stats->nonfinite += b->nonfinite;
    }
    if (lowest)
        stats->min_at = lowest->start + block_find(lowest->block, stats->min);
    if (highest)
        stats->max_at = highest->start + block_find(highest->block, stats->max);
}

static void append(struct series *s, struct block *block)
{
    if (s->all.len == 0)
        reset_stats(s);
    const bool advances = block->rising && (!s->all.len || block->first_step > VEC_LAST(&s->all).block->last_step);
    if (s->kind == KIND_SCALAR) {
        if (advances)
            fold_stats(s, &(struct link){.block = block, .start = series_count(s)}, 1);
        else
            s->unsettled = true;
        if (!advances && !s->survivors.len)
            VEC_EACH (i, &s->all)
                chain_push(&s->survivors, block_retain(s->all.at[i].block));
        if (!advances || s->survivors.len)
            chain_supersede(&s->survivors, block_retain(block));
    }
    chain_push(&s->all, block);
}

static struct backlog *unchain(struct series *s)
{
    if (!s->backlog) {
        s->backlog = xcalloc(1, sizeof *s->backlog);
        VEC_EACH (i, &s->all)
            VEC_PUSH(&s->backlog->blocks, block_retain(s->all.at[i].block));
        chain_free(&s->all);
        chain_free(&s->survivors);
        s->unsettled = true;
    }
    return s->backlog;
}

static bool comes_after(const struct block *a, const struct block *b)
{
    return a->file != b->file && name_compare(a->file->path, b->file->path) > 0;
}

void series_add(struct series *s, struct block *block)
{
    if (!s->backlog && (!s->all.len || !comes_after(VEC_LAST(&s->all).block, block))) {
        append(s, block);
        return;
    }
    struct backlog *const backlog = unchain(s);
    size_t at = backlog->blocks.len;
    VEC_PUSH(&backlog->blocks, block);
    struct block **const blocks = backlog->blocks.at;
    for (const struct log_file *later = NULL; at > 0; at--) {
        if (blocks[at - 1]->file != later && !comes_after(blocks[at - 1], block))
            break;
        later = blocks[at - 1]->file;
        blocks[at] = blocks[at - 1];
    }
    blocks[at] = block;
}

void series_remove_file(struct series *s, const struct log_file *file)
{
    bool affected = s->backlog != NULL;
    VEC_EACH (i, &s->all)
        affected = affected || s->all.at[i].block->file == file;
    if (!affected)
        return;
    struct backlog *const backlog = unchain(s);
    size_t kept = 0;
    VEC_EACH (i, &backlog->blocks) {
        struct block *const block = backlog->blocks.at[i];
        if (block->file == file)
            block_release(block);
        else
            backlog->blocks.at[kept++] = block;
    }
    backlog->blocks.len = kept;
}

void series_settle(struct series *s)
{
    if (s->backlog) {
        VEC_EACH (i, &s->backlog->blocks)
            append(s, s->backlog->blocks.at[i]);
        VEC_FREE(&s->backlog->blocks);
        free(s->backlog);
        s->backlog = NULL;
    }
    if (s->unsettled && s->kind == KIND_SCALAR) {
        reset_stats(s);
        fold_stats(s, series_current(s)->at, series_current(s)->len);
    }
    s->unsettled = false;
}

void series_free(struct series *s)
{
    series_settle(s);
    chain_free(&s->all);
    chain_free(&s->survivors);
    free(s);
}

bool series_is_stepless(const struct series *s)
{
    if (series_count(s) != 1 || series_superseded(s) == 0)
        return false;
    const int64_t step = series_last(s).step;
    VEC_EACH (i, &s->all)
        if (s->all.at[i].block->lowest_step != step || s->all.at[i].block->highest_step != step)
            return false;
    return true;
}
