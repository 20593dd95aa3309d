/* --scalars: a row for each series. */
#include "report/report.h"

static void write_extreme(struct rows *rows, const struct series *s, uint64_t index)
{
    if (index == NO_POINT) {
        row_null(rows);
        row_null(rows);
        return;
    }
    const struct block *const b = series_block_at(s, &index);
    row_number(rows, block_value(b, index));
    row_int(rows, block_step(b, index));
}

enum exit_status report_scalars(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    rows_start(&rows, r->request->format,
               "run tag count last_step last min min_step max max_step nonfinite superseded");
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_SCALAR, &cursor));) {
        const struct point last = series_last(s);
        row_name(&rows, s->run->name);
        row_name(&rows, s->tag);
        row_number(&rows, number_u64(series_count(s)));
        row_int(&rows, last.step);
        row_number(&rows, last.value);
        write_extreme(&rows, s, s->stats.min_at);
        write_extreme(&rows, s, s->stats.max_at);
        row_number(&rows, number_u64(s->stats.nonfinite));
        row_number(&rows, number_u64(series_superseded(s)));
    }
    return report_conclude(r, rows_finish(&rows), "scalars");
}
