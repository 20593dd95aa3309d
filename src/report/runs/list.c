/* --list: a row for each run, with the columns of the Runs view. */
#include "base/clock.h"
#include "query/runs/metric.h"
#include "query/runs/run_table.h"
#include "report/report.h"

typedef VEC(struct run_field) field_list;

static void push_metric(field_list *fields, const struct model *m, const struct name *tag)
{
    for (enum field_kind kind = FIELD_LAST; kind <= FIELD_BEST_STEP; kind++)
        VEC_PUSH(fields, run_field_of_metric(m, kind, tag));
}

static field_list choose_fields(const struct report *r, const struct run_table *table, struct run_field sort)
{
    static const enum field_kind always[] = {FIELD_RUN,     FIELD_STATE, FIELD_STEP,
                                             FIELD_UPDATED, FIELD_RATE,  FIELD_DURATION};
    field_list fields = {0};
    name_list names = {0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        VEC_PUSH(&fields, run_field_of(always[i], NULL));
    if (run_field_is_metric(sort))
        push_metric(&fields, &r->model, sort.name);
    if (sort.kind == FIELD_MIN || sort.kind == FIELD_MAX)
        VEC_PUSH(&fields, sort);
    if (r->request->tag.text)
        report_matching_tags(r, &names);
    else if (!run_field_is_metric(sort))
        run_table_metrics(table, &names);
    VEC_EACH (i, &names)
        if (!run_field_is_metric(sort) || names.at[i] != sort.name)
            push_metric(&fields, &r->model, names.at[i]);
    run_table_hparams(table, !r->request->all, &names);
    VEC_EACH (i, &names)
        VEC_PUSH(&fields, run_field_of(FIELD_HPARAM, names.at[i]));
    VEC_FREE(&names);
    VEC_PUSH(&fields, run_field_of(FIELD_WRITERS, NULL));
    return fields;
}

static uint64_t write_table(const struct report *r, const struct run_table *table, const field_list *fields, double now)
{
    struct rows rows;
    struct buffer key = {0};
    rows_start(&rows, r->request->format, "");
    VEC_EACH (i, fields) {
        buffer_truncate(&key, 0);
        run_field_key(&key, fields->at[i]);
        rows_add_field(&rows, buffer_bytes(&key));
    }
    VEC(const char *) directions = {0};
    VEC_EACH (i, fields) {
        static const char *const words[] = {[DIRECTION_LOWER] = "lower", [DIRECTION_HIGHER] = "higher"};
        if (fields->at[i].kind != FIELD_BEST)
            continue;
        buffer_truncate(&key, 0);
        buffer_puts(&key, "better:");
        buffer_add(&key, name_bytes(fields->at[i].name));
        rows_add_field(&rows, buffer_bytes(&key));
        VEC_PUSH(&directions, words[metric_direction(&r->model, fields->at[i].name)]);
    }
    buffer_free(&key);
    for (size_t i = 0; i < table->rows.len && (!r->request->limit || (int64_t)i < r->request->limit); i++) {
        const struct run *const run = table->rows.at[i].runs[0];
        VEC_EACH (j, fields) {
            rows.exact = fields->at[j].kind == FIELD_HPARAM;
            if (fields->at[j].kind == FIELD_RUN)
                row_name(&rows, run->name);
            else if (fields->at[j].kind == FIELD_UPDATED)
                row_time(&rows, run->updated);
            else
                row_datum(&rows, run_read(run, fields->at[j], now));
        }
        VEC_EACH (j, &directions)
            row_word(&rows, directions.at[j]);
    }
    VEC_FREE(&directions);
    return rows_finish(&rows);
}

enum exit_status report_list(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    const char *const key = r->request->sort_key;
    const bool reversed = key && key[0] == '-';
    const struct run_field sort = run_field_find(&r->model, bytes_of(key ? key + reversed : "run"));
    if (!sort.kind && r->model.runs.len) {
        complain("--sort: no column, hyperparameter or tag is named '%s'", key + reversed);
        return EXIT_TROUBLE;
    }
    if (sort.kind == FIELD_BEST && !metric_direction(&r->model, sort.name))
        complain(
            "neither the name nor the curves of %s say which way is better; taking lower (max:TAG sorts the other way)",
            sort.name->text);
    const double now = clock_wall();
    struct run_table table = {0};
    report_tabulate(r, &table, key != NULL);
    run_table_sort(&table, sort, reversed, now);
    field_list fields = choose_fields(r, &table, sort);
    const uint64_t count = write_table(r, &table, &fields, now);
    VEC_FREE(&fields);
    run_table_free(&table);
    return report_conclude(r, count, "runs");
}
