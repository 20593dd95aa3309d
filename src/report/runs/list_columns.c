#include "report/runs/list_columns.h"

#include "query/runs/hparam_roles.h"
#include "query/runs/metric.h"
#include "query/runs/table_metrics.h"

static const char *const keys[COLUMN_KINDS] = {
    "", "better:", "std:", "count:", "short:", "label", "group", "runs", "sources", "best_checkpoint"};

static void push(column_list *columns, struct run_field field)
{
    VEC_PUSH(columns, (struct column){COLUMN_FIELD, field});
}

static struct column better_column(const struct model *m, struct run_field field)
{
    static const char *const words[] = {[DIRECTION_LOWER] = "lower", [DIRECTION_HIGHER] = "higher"};
    return (struct column){
        COLUMN_BETTER, {.name = field.name}, .better = field.name ? words[metric_direction(m, field.name)] : NULL};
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
    VEC_EACH (i, &others) {
        bool is_new = !run_field_is_metric(sort);
        for (size_t j = 0; !is_new && j < table->runs.len; j++)
            is_new = run_metric(table->runs.at[j], others.at[i]) != run_metric(table->runs.at[j], sort.name);
        if (is_new)
            VEC_PUSH(metrics, others.at[i]);
    }
    VEC_FREE(&others);
}

static void run_columns(const struct report *r, const name_list *metrics, const name_list *hparams,
                        struct run_field sort, column_list *columns)
{
    static const enum field_kind first[] = {FIELD_RUN,     FIELD_STATE, FIELD_STEP,
                                            FIELD_UPDATED, FIELD_RATE,  FIELD_DURATION};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        push(columns, run_field_of(first[i], NULL));
    VEC_EACH (i, metrics) {
        for (enum field_kind kind = FIELD_LAST; kind <= FIELD_BEST_STEP; kind++)
            push(columns, run_field_of_metric(&r->model, kind, metrics->at[i]));
        if (i == 0 && (sort.kind == FIELD_MIN || sort.kind == FIELD_MAX))
            push(columns, sort);
    }
    VEC_EACH (i, hparams)
        push(columns, run_field_of(FIELD_HPARAM, hparams->at[i]));
    push(columns, run_field_of(FIELD_WRITERS, NULL));
    VEC_EACH (i, metrics)
        VEC_PUSH(columns, better_column(&r->model, run_field_of(FIELD_BEST, metrics->at[i])));
    for (enum field_kind kind = FIELD_TITLE; kind <= FIELD_SECONDS_LEFT; kind++)
        push(columns, run_field_against(run_field_of(kind, NULL), r->basis));
    for (size_t i = 0; r->basis.baseline && i < metrics->len; i++)
        push(columns, run_field_against(run_field_of(FIELD_DELTA, metrics->at[i]), r->basis));
    push(columns, run_field_of(FIELD_CAUSE, NULL));
    push(columns, run_field_of(FIELD_DETAIL, NULL));
    push(columns, run_field_of(FIELD_PID, NULL));
    push(columns, run_field_of(FIELD_FINDINGS, NULL));
}

static void push_mean(column_list *columns, struct run_field field)
{
    push(columns, field);
    VEC_PUSH(columns, (struct column){COLUMN_DEVIATION, field});
    VEC_PUSH(columns, (struct column){COLUMN_COUNT, field});
}

static void group_columns(const struct report *r, const name_list *metrics, const name_list *hparams,
                          struct run_field sort, column_list *columns)
{
    VEC_PUSH(columns, (struct column){COLUMN_GROUP});
    VEC_PUSH(columns, (struct column){COLUMN_RUNS});
    push(columns, run_field_of(FIELD_STATE, NULL));
    push(columns, run_field_of(FIELD_STEP, NULL));
    VEC_EACH (i, metrics) {
        const struct run_field last = run_field_of_metric(&r->model, FIELD_LAST, metrics->at[i]);
        push_mean(columns, last);
        VEC_PUSH(columns, (struct column){COLUMN_SHORT, last});
        push_mean(columns, run_field_of_metric(&r->model, FIELD_BEST, metrics->at[i]));
        if (i == 0 && (sort.kind == FIELD_MIN || sort.kind == FIELD_MAX))
            push_mean(columns, sort);
        if (r->basis.baseline)
            push(columns, run_field_against(run_field_of(FIELD_DELTA, metrics->at[i]), r->basis));
    }
    VEC_EACH (i, hparams)
        if (r->request->all || !(hparam_is_bookkeeping(hparams->at[i]) ||
                                 (r->grouping.rule == GROUP_BY_SEED && hparam_is_seed(hparams->at[i]))))
            push(columns, run_field_of(FIELD_HPARAM, hparams->at[i]));
    VEC_EACH (i, metrics)
        VEC_PUSH(columns, better_column(&r->model, run_field_of(FIELD_BEST, metrics->at[i])));
}

static enum column_kind kind_of(const struct report *r, struct bytes key)
{
    for (enum column_kind kind = COLUMN_BETTER; kind < COLUMN_KINDS; kind++) {
        /* A hyperparameter may be called group. */
        const bool applies =
            r->grouping.rule || kind == COLUMN_BETTER || kind == COLUMN_LABEL || !run_field_find(&r->model, key).kind;
        if ((kind < COLUMN_LABEL ? bytes_starts(key, keys[kind]) : bytes_is(key, keys[kind])) && applies)
            return kind;
    }
    return COLUMN_FIELD;
}

static bool named_columns(const struct report *r, column_list *columns)
{
    for (struct bytes rest = bytes_of(r->request->row_style.columns); rest.len;) {
        const struct bytes key = bytes_cut(&rest, ',');
        struct column column = {kind_of(r, key)};
        if (column.kind < COLUMN_LABEL) {
            column.field = report_field(r, "--columns", bytes_from(key, strlen(keys[column.kind])));
            if (!column.field.kind)
                return false;
        }
        column = column.kind == COLUMN_BETTER ? better_column(&r->model, column.field) : column;
        column.heading = key;
        VEC_PUSH(columns, column);
    }
    return true;
}

struct telling_columns {
    const struct name *metric; /* the first; may be NULL */
    struct run_field sort;
    struct map hparams; /* those that vary, each to its place in a list of them */
    const struct name *const *first_hparam;
};

/* What happened to the run, how good it is, and then how it differs from the others. */
static int importance_of(const struct column *c, const struct telling_columns *t)
{
    enum { MOST_TELLING = 40 };
    static const int by_kind[FIELD_HPARAM + 1] = {
        [FIELD_STATE] = 99,   [FIELD_STEP] = 97,      [FIELD_CAUSE] = 95, [FIELD_FINDINGS] = 94,
        [FIELD_BEST] = 96,    [FIELD_LAST] = 90,      [FIELD_DELTA] = 93, [FIELD_SECONDS_LEFT] = 89,
        [FIELD_UPDATED] = 77, [FIELD_BEST_STEP] = 76, [FIELD_TITLE] = 30, [FIELD_PID] = 29,
        [FIELD_RATE] = 28,    [FIELD_DURATION] = 27,  [FIELD_DETAIL] = 26};
    const struct name *const *const hparam = map_get(&t->hparams, map_key(c->field.name));
    if (c->kind == COLUMN_RUNS ||
        (c->kind == COLUMN_FIELD && c->field.kind == t->sort.kind && c->field.name == t->sort.name))
        return 98;
    if (c->field.kind == FIELD_HPARAM)
        return hparam ? 80 - (int)MIN(hparam - t->first_hparam, MOST_TELLING) : -1;
    const bool is_secondary = c->kind != COLUMN_FIELD || (c->field.name && c->field.name != t->metric);
    return MAX(by_kind[c->field.kind] - (is_secondary ? 22 : 0), 0);
}

bool list_columns(const struct report *r, const struct run_table *table, struct run_field sort, column_list *columns)
{
    if (r->request->row_style.columns)
        return !table->rows.len || named_columns(r, columns);
    name_list metrics = {0};
    name_list hparams = {0};
    list_metrics(r, table, sort, &metrics);
    name_list by_name = {0};
    const size_t varying = run_table_hparams(table, !r->request->all, &hparams);
    struct telling_columns telling = {metrics.len ? metrics.at[0] : NULL, sort, .first_hparam = hparams.at};
    VEC_EACH (i, &hparams) {
        VEC_PUSH(&by_name, hparams.at[i]);
        if (i < varying)
            map_put_const(&telling.hparams, map_key(hparams.at[i]), (const void *)&hparams.at[i]);
    }
    VEC_SORT(&by_name, name_compare_indirect);
    (r->grouping.rule ? group_columns : run_columns)(r, &metrics, &by_name, sort, columns);
    VEC_EACH (i, columns)
        columns->at[i].importance = importance_of(&columns->at[i], &telling);
    map_free(&telling.hparams);
    VEC_FREE(&by_name);
    VEC_FREE(&metrics);
    VEC_FREE(&hparams);
    return true;
}

void column_put_heading(struct buffer *out, const struct column *c)
{
    buffer_add(out, c->heading.len ? c->heading : bytes_of(keys[c->kind]));
    if (!c->heading.len)
        run_field_key(out, c->field);
}
