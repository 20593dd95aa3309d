/* --list: a row for each run, with the columns of the Runs view. */
#include "base/clock.h"
#include "query/runs/metric.h"
#include "query/runs/run_looks.h"
#include "report/report.h"

enum column_kind {
    COLUMN_FIELD,
    COLUMN_BETTER, /* which way, for the field's tag */
    COLUMN_LABEL,  /* what the screen calls the run */
};

struct column {
    enum column_kind kind;
    struct run_field field;
    struct bytes heading; /* as given in --columns; else empty */
    const char *better;
};

typedef VEC(struct column) column_list;

static void push(column_list *columns, struct run_field field)
{
    VEC_PUSH(columns, (struct column){COLUMN_FIELD, field});
}

static struct column better_column(const struct model *m, struct run_field field)
{
    static const char *const words[] = {[DIRECTION_LOWER] = "lower", [DIRECTION_HIGHER] = "higher"};
    return (struct column){COLUMN_BETTER, field, .better = words[metric_direction(m, field.name)]};
}

static void list_metrics(const struct report *r, const struct run_table *table, struct run_field sort,
                         name_list *metrics)
{
    name_list others = {0};
    if (run_field_is_metric(sort))
        VEC_PUSH(metrics, sort.name);
    if (r->request->tag.text)
        report_matching_tags(r, &others);
    else if (!run_field_is_metric(sort))
        run_table_metrics(table, &others);
    VEC_EACH (i, &others)
        if (!run_field_is_metric(sort) || others.at[i] != sort.name)
            VEC_PUSH(metrics, others.at[i]);
    VEC_FREE(&others);
}

static void usual_columns(const struct report *r, const struct run_table *table, struct run_field sort,
                          column_list *columns)
{
    static const enum field_kind first[] = {FIELD_RUN,     FIELD_STATE, FIELD_STEP,
                                            FIELD_UPDATED, FIELD_RATE,  FIELD_DURATION};
    name_list metrics = {0};
    name_list hparams = {0};
    list_metrics(r, table, sort, &metrics);
    run_table_hparams(table, !r->request->all, &hparams);
    for (size_t i = 0; i < COUNT_OF(first); i++)
        push(columns, run_field_of(first[i], NULL));
    VEC_EACH (i, &metrics) {
        for (enum field_kind kind = FIELD_LAST; kind <= FIELD_BEST_STEP; kind++)
            push(columns, run_field_of_metric(&r->model, kind, metrics.at[i]));
        if (i == 0 && (sort.kind == FIELD_MIN || sort.kind == FIELD_MAX))
            push(columns, sort);
    }
    VEC_EACH (i, &hparams)
        push(columns, run_field_of(FIELD_HPARAM, hparams.at[i]));
    push(columns, run_field_of(FIELD_WRITERS, NULL));
    VEC_EACH (i, &metrics)
        VEC_PUSH(columns, better_column(&r->model, run_field_of(FIELD_BEST, metrics.at[i])));
    for (enum field_kind kind = FIELD_TITLE; kind <= FIELD_SECONDS_LEFT; kind++)
        push(columns, run_field_against(run_field_of(kind, NULL), r->basis));
    for (size_t i = 0; r->basis.baseline && i < metrics.len; i++)
        push(columns, run_field_against(run_field_of(FIELD_DELTA, metrics.at[i]), r->basis));
    push(columns, run_field_of(FIELD_CAUSE, NULL));
    push(columns, run_field_of(FIELD_DETAIL, NULL));
    VEC_FREE(&metrics);
    VEC_FREE(&hparams);
}

/* --columns may name any key, not only the usual ones. False, with a message, for an unknown key. */
static bool named_columns(const struct report *r, column_list *columns)
{
    for (struct bytes rest = bytes_of(r->request->row_style.columns); rest.len;) {
        const struct bytes key = bytes_cut(&rest, ',');
        const bool is_better = bytes_starts(key, "better:");
        struct column column = {COLUMN_LABEL};
        if (!bytes_is(key, "label")) {
            column = (struct column){COLUMN_FIELD,
                                     report_field(r, "--columns", bytes_from(key, is_better ? strlen("better:") : 0))};
            if (!column.field.kind)
                return false;
        }
        if (is_better)
            column = column.field.name ? better_column(&r->model, column.field) : (struct column){COLUMN_BETTER};
        column.heading = key;
        VEC_PUSH(columns, column);
    }
    return true;
}

static void write_headings(struct rows *rows, const column_list *columns)
{
    struct buffer key = {0};
    VEC_EACH (i, columns) {
        const struct column *const c = &columns->at[i];
        buffer_truncate(&key, 0);
        if (c->heading.len) {
            buffer_add(&key, c->heading);
        } else if (c->kind == COLUMN_BETTER) {
            buffer_puts(&key, "better:");
            buffer_add(&key, name_bytes(c->field.name));
        } else {
            run_field_key(&key, c->field);
        }
        rows_add_field(rows, buffer_bytes(&key));
    }
    buffer_free(&key);
}

static uint64_t write_table(const struct report *r, const struct run_table *table, const column_list *columns,
                            double now)
{
    struct rows rows;
    struct run_looks looks = {.lent_count = 0};
    if (r->request->row_style.columns)
        report_label_runs(r, &looks);
    rows_start(&rows, r->request->format, "");
    write_headings(&rows, columns);
    for (size_t i = 0; i < table->rows.len && (!r->request->limit || (int64_t)i < r->request->limit); i++) {
        const struct run *const run = table->rows.at[i].runs[0];
        VEC_EACH (j, columns) {
            const struct column *const c = &columns->at[j];
            rows.exact = c->field.kind == FIELD_HPARAM;
            if (c->kind == COLUMN_BETTER)
                row_word(&rows, c->better);
            else if (c->kind == COLUMN_LABEL)
                row_name(&rows, label_set_get(&looks.runs, run->name, LABEL_FULL));
            else if (c->field.kind == FIELD_RUN || c->field.kind == FIELD_TITLE)
                row_name(&rows, c->field.kind == FIELD_RUN ? run->name : run->facts.title);
            else if (c->field.kind == FIELD_UPDATED)
                row_time(&rows, run->updated);
            else
                row_datum(&rows, run_read(run, c->field, now));
        }
    }
    run_looks_free(&looks);
    return rows_finish(&rows);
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
    report_tabulate(r, &table, r->request->view.table.sort_key != NULL);
    run_table_sort(&table, sort, reversed, now);
    if (!r->request->row_style.columns)
        usual_columns(r, &table, sort, &columns);
    const bool known = !r->request->row_style.columns || !table.rows.len || named_columns(r, &columns);
    const uint64_t count = known ? write_table(r, &table, &columns, now) : 0;
    VEC_FREE(&columns);
    run_table_free(&table);
    return known ? report_conclude(r, count, "runs") : EXIT_TROUBLE;
}
