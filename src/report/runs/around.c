/* --around: every series at a step, the most unusual first. */
#include "analysis/unusual.h"
#include "report/report.h"

#include <math.h>

static void write_reading(struct rows *rows, const struct series *s, struct reading reading)
{
    row_name(rows, s->run->name);
    row_name(rows, s->tag);
    if (reading.found) {
        row_int(rows, reading.point.step);
        row_number(rows, reading.point.value);
    } else {
        row_null(rows);
        row_null(rows);
    }
    row_real(rows, reading.usual);
    row_real(rows, reading.score);
}

enum exit_status report_around(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    VEC(const struct series *) series = {0};
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_SCALAR, &cursor));)
        VEC_PUSH(&series, s);
    const struct instant at = {false, (double)r->request->around_step};
    struct ranking ranking = {0};
    ranking_update(&ranking, series.at, series.len, at, INFINITY);

    const bool any = series.len && ranking.order.len && unusual_at(series.at[ranking.order.at[0].index], at).found;
    const size_t limit = r->request->limit ? (size_t)r->request->limit : SIZE_MAX;
    struct rows rows;
    rows_start(&rows, r->request->format, "run tag step value usual score");
    for (size_t i = 0; any && i < MIN(ranking.order.len, limit); i++) {
        const struct series *const s = series.at[ranking.order.at[i].index];
        write_reading(&rows, s, unusual_at(s, at));
    }
    const char *const things = series.len ? "scalars around that step" : "scalars";
    ranking_free(&ranking);
    VEC_FREE(&series);
    return report_conclude(r, rows_finish(&rows), things);
}
