#include "model/merged_lines.h"

#include "model/point_iterator.h"

static int compare_steps(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* Judged by each line's first points. Ranks share nearly all their steps, and workers share one only by chance. */
bool series_lines_interleave(const struct series *s)
{
    enum { SAMPLED = 16, SHARED_ONE_IN = 4 };
    if (!s->lines || s->stepless)
        return false;
    VEC(int64_t) steps = {0};
    for (size_t i = 0; i < series_line_count(s); i++) {
        const struct series *const line = series_line(s, i);
        for (uint64_t j = 0; j < MIN(series_count(line), SAMPLED); j++) {
            uint64_t at = j;
            const struct block *const b = series_block_at(line, &at);
            const int64_t step = block_step(b, at);
            if (j == 0 || step != VEC_LAST(&steps))
                VEC_PUSH(&steps, step);
        }
    }
    VEC_SORT(&steps, compare_steps);
    size_t shared = 0;
    for (size_t i = 1; i < steps.len; i++)
        shared += steps.at[i] == steps.at[i - 1];
    const bool interleave = shared * SHARED_ONE_IN < steps.len;
    VEC_FREE(&steps);
    return interleave;
}

/* Moves the marks to the ends of the lines. False if none has changed; else *from is the lowest step affected. */
static bool take_marks(struct merged_lines *m, const struct series *s, int64_t *from)
{
    bool changed = m->marks.len != series_line_count(s);
    *from = changed ? INT64_MIN : INT64_MAX;
    m->marks.len = changed ? 0 : m->marks.len;
    for (size_t i = 0; i < series_line_count(s); i++) {
        const struct chain *const chain = series_current(series_line(s, i));
        if (i == m->marks.len)
            VEC_PUSH(&m->marks, (struct chain_mark){0});
        struct chain_mark *const mark = &m->marks.at[i];
        const bool has_only_grown = chain_has_only_grown(chain, mark);
        if (!has_only_grown || mark->count < chain_count(chain)) {
            *from = MIN(*from, has_only_grown ? chain_point(chain, mark->count).step : INT64_MIN);
            changed = true;
        }
        chain_mark_move(mark, chain, chain_count(chain));
    }
    return changed;
}

static bool has_more(const struct point_iterator *w)
{
    return w->index < chain_count(w->chain);
}

static void merge_from(struct series *out, const struct series *s, int64_t from)
{
    const size_t count = series_line_count(s);
    struct point_iterator *const lines = xcalloc(count, sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        const struct chain *const chain = lines[i].chain = series_current(series_line(s, i));
        size_t link = chain->len;
        while (link > 0 && chain->at[link - 1].block->last_step >= from)
            link--;
        lines[i].index = link < chain->len ? chain->at[link].start : chain_count(chain);
    }
    struct block_builder builder = {0};
    for (;;) {
        struct point_iterator *next = NULL;
        for (size_t i = 0; i < count; i++)
            if (has_more(&lines[i]) && (!next || point_iterator_get(&lines[i]).step < point_iterator_get(next).step))
                next = &lines[i];
        if (!next)
            break;
        const struct point point = point_iterator_get(next);
        next->index++;
        if (!builder_accepts(&builder, point.value.type))
            series_append(out, builder_seal(&builder, NULL));
        if (point.step >= from)
            builder_add(&builder, point.step, point.wall_time, point.value);
    }
    if (builder.count)
        series_append(out, builder_seal(&builder, NULL));
    builder_free(&builder);
    free(lines);
}

void merged_lines_update(struct merged_lines *m, const struct series *s)
{
    if (!m->series)
        m->series = xcalloc(1, sizeof *m->series);
    m->series->run = s->run;
    m->series->tag = s->tag;
    int64_t from;
    if (!take_marks(m, s, &from))
        return;
    size_t kept = m->series->all.len;
    for (; kept > 0 && m->series->all.at[kept - 1].block->last_step >= from; kept--)
        from = MIN(from, m->series->all.at[kept - 1].block->first_step);
    series_truncate(m->series, kept);
    merge_from(m->series, s, from);
}

void merged_lines_free(struct merged_lines *m)
{
    if (m->series)
        series_free(m->series);
    VEC_FREE(&m->marks);
}
