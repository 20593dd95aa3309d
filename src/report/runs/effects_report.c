/* --effects: the hyperparameters, by how much of a metric's variance each explains. */
#include "base/clock.h"
#include "base/human.h"
#include "query/runs/effects.h"
#include "query/runs/table_metrics.h"
#include "report/report.h"

#include <math.h>

/* The best value of the tag that --tag matches, or of the table's first metric. FIELD_NONE if there is no such tag. */
static struct run_field usual_metric(const struct report *r, const struct run_table *table)
{
    name_list usual = {0};
    name_list matching = {0};
    run_table_metrics(table, &usual);
    report_matching_tags(r, &matching);
    const struct name *tag = matching.len ? matching.at[0] : NULL;
    for (size_t i = usual.len; i-- > 0;)
        VEC_EACH (j, &matching)
            tag = matching.at[j] == usual.at[i] ? usual.at[i] : tag;
    VEC_EACH (i, &matching)
        tag = r->request->tag.text && name_is(matching.at[i], r->request->tag.text) ? matching.at[i] : tag;
    if (r->request->tag.text && matching.len > 1)
        complain("%zu tags match; taking %s", matching.len, tag->text);
    VEC_FREE(&usual);
    VEC_FREE(&matching);
    return tag ? run_field_of_metric(&r->model, FIELD_BEST, tag) : (struct run_field){0};
}

static uint64_t write_effects(const struct report *r, const struct effects *e)
{
    struct rows rows;
    struct buffer metric = {0};
    struct buffer note = {0};
    run_field_key(&metric, e->metric);
    rows_start(&rows, r->request->format, "name explained best_value runs values metric note");
    VEC_EACH (i, &e->ranked) {
        const struct effect *const effect = &e->ranked.at[i];
        row_name(&rows, effect->name);
        row_real(&rows, effect->explained);
        row_datum(&rows, effect->best_value);
        row_int(&rows, (int64_t)effect->runs);
        row_int(&rows, (int64_t)effect->values);
        row_text(&rows, buffer_bytes(&metric));
        buffer_truncate(&note, 0);
        effect_note(&note, effect);
        row_word(&rows, note.len ? buffer_text(&note) : NULL);
    }
    buffer_free(&metric);
    buffer_free(&note);
    return rows_finish(&rows);
}

static void warn_of_limits(const struct effects *e)
{
    if (e->diverged)
        complain("left out %s that ended in NaN or Inf", human_plural(e->diverged, "run").text);
    if (e->stopped)
        complain("left out %s that died early", human_plural(e->stopped, "run").text);
    if (e->live)
        complain("counting %s still live; --where state!=live leaves such runs out", human_plural(e->live, "run").text);
    if (e->ranked.at[0].verdict == EFFECT_TOO_FEW_RUNS)
        complain("too few runs to tell: a hyperparameter with N values needs at least N + 2 runs");
}

enum exit_status report_effects(struct report *r)
{
    struct run_field metric;
    bool reversed;
    if (!report_load(r) || !report_order(r, &metric, &reversed))
        return EXIT_TROUBLE;
    struct run_table table = {0};
    struct effects effects = {0};
    name_list hparams = {0};
    report_tabulate(r, &table, true);
    metric = r->request->view.table.sort_key ? metric : usual_metric(r, &table);
    metric.higher_first = metric.higher_first != reversed;
    run_table_hparams(&table, true, &hparams);
    effects_start(&effects, &table, &hparams, metric, clock_wall());
    effects_continue(&effects, INFINITY);
    const uint64_t count = effects.runs + effects.diverged ? write_effects(r, &effects) : 0;
    if (count)
        warn_of_limits(&effects);
    effects_free(&effects);
    VEC_FREE(&hparams);
    run_table_free(&table);
    return report_conclude(r, count,
                           metric.kind ? "runs that have the metric and differ in a hyperparameter" : "scalars");
}
