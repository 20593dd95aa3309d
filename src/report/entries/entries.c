#include "report/entries/entries.h"

#include "base/human.h"
#include "load/fetch/entry_reader.h"
#include "query/entries.h"

enum { MOST_WARNINGS_PER_SERIES = 20, BATCH = 4096 };

/* Lists the entries ahead of the visits, across series, so that the reader can fetch many at once. */
struct lookahead {
    struct series_list left;
    uint64_t listed; /* of the first of those */
    entry_refs refs;
    size_t taken;
    struct entry_reader reader;
};

static void list_batch(struct lookahead *a)
{
    a->refs.len = a->taken = 0;
    VEC_RESERVE(&a->refs, BATCH);
    while (a->left.len && a->refs.len < BATCH) {
        const struct series *const s = a->left.at[0];
        const size_t count = (size_t)MIN(series_count(s) - a->listed, BATCH - a->refs.len);
        entries_list(&s->all, a->listed, count, a->refs.at + a->refs.len);
        a->refs.len += count;
        a->listed += count;
        if (a->listed == series_count(s)) {
            a->left = (struct series_list){a->left.at + 1, a->left.len - 1};
            a->listed = 0;
        }
    }
    entry_reader_expect(&a->reader, a->refs.at, a->refs.len);
}

static void visit_series(struct lookahead *a, struct entry_visit *v, entry_visitor *visitor)
{
    const struct series *const s = v->series;
    uint64_t failures = 0;
    for (uint64_t i = 0; i < series_count(s) && !v->stopped; i++) {
        if (a->taken == a->refs.len)
            list_batch(a);
        v->ref = a->refs.at[a->taken++];
        struct error err;
        const bool visited = entry_read_value(&a->reader, &v->ref, &v->arena, &v->value, &err) &&
                             (visitor(v, &err) || entry_blame(&v->ref, &err));
        if (!visited && failures++ < MOST_WARNINGS_PER_SERIES)
            complain("%s", err.text);
        arena_reset(&v->arena);
    }
    if (failures > MOST_WARNINGS_PER_SERIES)
        complain("%s: %s: %s more cannot be read", s->run->name->text, s->tag->text,
                 human_grouped(failures - MOST_WARNINGS_PER_SERIES).text);
}

void report_entries(const struct report *r, enum series_kind kind, struct entry_visit *v, entry_visitor *visitor)
{
    VEC(const struct series *) all = {0};
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, kind, &cursor));)
        VEC_PUSH(&all, s);
    struct lookahead ahead = {{all.at, all.len}};
    for (size_t i = 0; i < all.len && !v->stopped; i++) {
        v->series = all.at[i];
        visit_series(&ahead, v, visitor);
    }
    entry_reader_close(&ahead.reader);
    VEC_FREE(&ahead.refs);
    VEC_FREE(&all);
    arena_free(&v->arena);
}

void entry_visit_start_row(struct entry_visit *v)
{
    row_name(&v->rows, v->series->run->name);
    row_name(&v->rows, v->series->tag);
    row_int(&v->rows, v->ref.step);
}
