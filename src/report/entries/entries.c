#include "report/entries/entries.h"

#include "base/human.h"
#include "load/fetch/entry_reader.h"
#include "query/entries.h"

enum { MOST_WARNINGS_PER_SERIES = 20, BATCH = 256 };

static void visit_series(struct entry_reader *reader, struct entry_visit *v, entry_visitor *visitor)
{
    const struct series *const s = v->series;
    struct entry_ref refs[BATCH];
    uint64_t failures = 0;
    for (uint64_t i = 0; i < series_count(s) && !v->stopped; i++) {
        if (i % BATCH == 0)
            entries_list(&s->all, i, MIN(series_count(s) - i, BATCH), refs);
        v->ref = refs[i % BATCH];
        struct error err;
        const bool visited = entry_read_value(reader, &v->ref, &v->arena, &v->value, &err) &&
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
    struct entry_reader reader = {0};
    struct series_cursor cursor = {0};
    while (!v->stopped && (v->series = report_next_series(r, kind, &cursor)))
        visit_series(&reader, v, visitor);
    entry_reader_close(&reader);
    arena_free(&v->arena);
}

void entry_visit_start_row(struct entry_visit *v)
{
    row_name(&v->rows, v->series->run->name);
    row_name(&v->rows, v->series->tag);
    row_int(&v->rows, v->ref.step);
}
