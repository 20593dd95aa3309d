/* --list: a row for each run or group, with the columns of the Runs view. */
#include "base/clock.h"
#include "load/fetch/checkpoint_order.h"
#include "query/runs/best_checkpoint.h"
#include "query/runs/run_sources.h"
#include "report/runs/list_columns.h"

struct lister {
    const struct report *report;
    struct rows rows;
    struct run_looks looks;
    listed_checkpoints checkpoints;
    struct map best; /* a run's name -> one of them */
    double now;
};

static void find_best_checkpoints(struct lister *l)
{
    checkpoints_list(&l->checkpoints, &l->report->model, asset_is_checkpoint);
    checkpoints_judge(&l->checkpoints, &l->report->model, NULL);
    VEC_EACH (i, &l->checkpoints)
        if (l->checkpoints.at[i].is_best)
            map_put(&l->best, map_key(l->checkpoints.at[i].asset.owner), &l->checkpoints.at[i]);
}

static void write_field(struct lister *l, const struct run_row *row, struct run_field field)
{
    const struct datum value = run_row_value(row, field, l->now);
    l->rows.exact = field.kind == FIELD_HPARAM;
    if (field.kind == FIELD_RUN || field.kind == FIELD_TITLE)
        row_name(&l->rows, value.text);
    else if (field.kind == FIELD_UPDATED)
        row_time(&l->rows, value.kind ? number_real(value.number) : (double)NAN);
    else
        row_datum(&l->rows, value);
    l->rows.exact = false;
}

static void write_sources(struct lister *l, const struct run_row *row)
{
    struct buffer text = {0};
    for (size_t i = 0; i < row->count; i++) {
        buffer_repeat(&text, ", ", i > 0);
        run_put_sources(&text, row->runs[i]);
    }
    row_text(&l->rows, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_best_checkpoint(struct lister *l, const struct run_row *row)
{
    const struct listed_checkpoint *const best = map_get(&l->best, map_key(row->runs[0]->name));
    if (best && row->count == 1)
        row_text(&l->rows, host_path_in_row(best->asset.host, checkpoint_address(best)));
    else
        row_null(&l->rows);
}

static void write_cell(struct lister *l, const struct run_row *row, const struct column *c)
{
    const bool is_of_mean = c->kind >= COLUMN_DEVIATION && c->kind <= COLUMN_SHORT;
    const struct row_reading reading = is_of_mean ? run_row_read(row, c->field, l->now) : (struct row_reading){0};
    switch (c->kind) {
    case COLUMN_BETTER:
        row_word(&l->rows, c->better);
        break;
    case COLUMN_DEVIATION:
        row_real(&l->rows, moments_deviation(&reading.finite));
        break;
    case COLUMN_COUNT:
    case COLUMN_SHORT:
        row_int(&l->rows, c->kind == COLUMN_COUNT ? reading.finite.count : (int64_t)reading.fell_short);
        break;
    case COLUMN_LABEL:
        row_name(&l->rows,
                 label_set_get(l->report->grouping.rule ? &l->looks.groups : &l->looks.runs, row->name, LABEL_FULL));
        break;
    case COLUMN_GROUP:
        row_name(&l->rows, row->name);
        break;
    case COLUMN_RUNS:
        row_int(&l->rows, (int64_t)row->count);
        break;
    case COLUMN_SOURCES:
        write_sources(l, row);
        break;
    case COLUMN_BEST_CHECKPOINT:
        write_best_checkpoint(l, row);
        break;
    default:
        write_field(l, row, c->field);
    }
}

static uint64_t write_table(const struct report *r, const struct run_table *table, const column_list *columns,
                            double now)
{
    struct lister l = {r, .now = now};
    struct buffer heading = {0};
    rows_start(&l.rows, r->request->format, "");
    VEC_EACH (i, columns) {
        buffer_truncate(&heading, 0);
        column_put_heading(&heading, &columns->at[i]);
        rows_add_field(&l.rows, buffer_bytes(&heading));
        VEC_LAST(&l.rows.columns).importance = columns->at[i].importance;
        if (columns->at[i].kind == COLUMN_LABEL)
            report_label_runs(r, &l.looks);
        if (columns->at[i].kind == COLUMN_BEST_CHECKPOINT && !l.checkpoints.len)
            find_best_checkpoints(&l);
    }
    if (!r->request->all)
        rows_fit(&l.rows);
    for (size_t i = 0; i < table->rows.len && (!r->request->limit || (int64_t)i < r->request->limit); i++)
        VEC_EACH (j, columns)
            write_cell(&l, &table->rows.at[i], &columns->at[j]);
    buffer_free(&heading);
    run_looks_free(&l.looks);
    VEC_FREE(&l.checkpoints);
    map_free(&l.best);
    return rows_finish(&l.rows);
}

enum exit_status report_list(struct report *r)
{
    struct run_field sort;
    bool reversed;
    if (!report_load(r) || !report_order(r, &sort, &reversed))
        return EXIT_TROUBLE;
    const double now = clock_wall();
    struct run_table table = {0};
    column_list columns = {0};
    report_tabulate(r, &table, r->request->view.table.sort_key || r->grouping.rule);
    run_table_sort(&table, sort, reversed, now);
    const bool known = list_columns(r, &table, sort, &columns);
    const uint64_t count = known ? write_table(r, &table, &columns, now) : 0;
    VEC_EACH (i, &table.runs)
        report_warn_of_time_limit(r, table.runs.at[i]);
    VEC_FREE(&columns);
    run_table_free(&table);
    return known ? report_conclude(r, count, "runs") : EXIT_TROUBLE;
}
