/* --scalars --group: a row for each tag of each group of runs. */
#include "query/runs/run_table.h"
#include "query/runs/table_metrics.h"
#include "report/report.h"

static void add_tags(const struct report *r, const struct run *run, struct map *seen, name_list *out)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    for (size_t i = 0; i < scalars.len; i++) {
        const struct name *const tag = scalars.at[i]->tag;
        if (!map_get(seen, map_key(tag)) && regex_matches(r->request->tag.regex, name_bytes(tag)))
            VEC_PUSH(out, tag);
        map_put_const(seen, map_key(tag), tag);
    }
}

static void tags_of(const struct report *r, const struct run_row *row, name_list *out)
{
    struct map seen = {0};
    out->len = 0;
    for (size_t i = 0; i < row->count; i++) {
        add_tags(r, row->runs[i], &seen, out);
        if (row->runs[i]->relations.hparams_run)
            add_tags(r, row->runs[i]->relations.hparams_run, &seen, out);
    }
    map_free(&seen);
    VEC_SORT(out, name_compare_indirect);
    metrics_keep_distinct(out, row->runs, row->count);
}

static void write_tag(struct rows *rows, const struct run_row *row, const struct name *tag)
{
    static const enum field_kind kinds[] = {FIELD_LAST, FIELD_MIN, FIELD_MAX};
    size_t fell_short = 0;
    row_name(rows, row->name);
    row_name(rows, tag);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct row_reading reading = run_row_read(row, (struct run_field){kinds[i], tag, false}, 0);
        if (kinds[i] == FIELD_LAST) {
            fell_short = reading.fell_short;
            row_int(rows, (int64_t)reading.present);
            row_int(rows, (int64_t)(reading.present - reading.finite.count - reading.fell_short));
        }
        row_real(rows, moments_mean(&reading.finite));
        row_real(rows, moments_deviation(&reading.finite));
    }
    row_int(rows, (int64_t)fell_short);
}

enum exit_status report_groups(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct run_table table = {0};
    name_list tags = {0};
    struct rows rows;
    report_tabulate(r, &table, true);
    rows_start(&rows, r->request->format,
               "group tag runs diverged last_mean last_std min_mean min_std max_mean max_std short");
    VEC_EACH (i, &table.rows) {
        tags_of(r, &table.rows.at[i], &tags);
        VEC_EACH (j, &tags)
            write_tag(&rows, &table.rows.at[i], tags.at[j]);
    }
    VEC_FREE(&tags);
    run_table_free(&table);
    return report_conclude(r, rows_finish(&rows), "scalars");
}
