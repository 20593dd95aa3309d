#include "query/runs/run_table.h"

#include "query/runs/metric.h"
#include "query/runs/run_state.h"

static int compare_by_group(const void *a, const void *b, void *grouping)
{
    const struct run *const x = *(const struct run *const *)a;
    const struct run *const y = *(const struct run *const *)b;
    const struct grouping *const g = *(const struct grouping **)grouping;
    const int order = ORDER(group_of(g, x)->position, group_of(g, y)->position);
    return order ? order : name_compare(x->name, y->name);
}

void run_table_build(struct run_table *t, const struct run *const *runs, size_t count, const struct grouping *grouping,
                     bool fold)
{
    t->runs.len = t->rows.len = 0;
    for (size_t i = 0; i < count; i++)
        if (!fold || !run_is_folded(runs[i]))
            VEC_PUSH(&t->runs, runs[i]);
    if (grouping && grouping->rule && t->runs.len)
        qsort_r(t->runs.at, t->runs.len, sizeof(const struct run *), compare_by_group, &grouping);
    VEC_EACH (i, &t->runs) {
        const struct run *const run = t->runs.at[i];
        const struct group *const group = group_of(grouping, run);
        if (group && i && VEC_LAST(&t->rows).name == group->name)
            VEC_LAST(&t->rows).count++;
        else
            VEC_PUSH(&t->rows, (struct run_row){group ? group->name : run->name, &t->runs.at[i], 1});
    }
}

void run_table_free(struct run_table *t)
{
    VEC_FREE(&t->runs);
    VEC_FREE(&t->rows);
}

struct row_reading run_row_read(const struct run_row *row, struct run_field field, double now)
{
    struct row_reading reading = {0};
    for (size_t i = 0; i < row->count; i++) {
        const struct datum value = run_read(row->runs[i], field, now);
        reading.first = reading.first.kind ? reading.first : value;
        reading.varies = reading.varies || (value.kind && datum_compare(reading.first, value, false) != 0);
        reading.present += value.kind != DATUM_NONE;
        if (datum_is_numeric(value))
            moments_add(&reading.finite, number_real(value.number));
    }
    return reading;
}

static int compare_rows(const void *a, const void *b, void *descending)
{
    const struct run_row *const x = a;
    const struct run_row *const y = b;
    const int order = x->ranks_last != y->ranks_last ? ORDER(x->ranks_last, y->ranks_last)
                                                     : datum_compare(x->key, y->key, *(const bool *)descending);
    return order ? order : ORDER(x->runs, y->runs);
}

void run_table_sort(struct run_table *t, struct run_field field, bool reversed, double now)
{
    bool descending = (field.higher_first && field.kind != FIELD_BEST_STEP) != reversed;
    VEC_EACH (i, &t->rows) {
        struct run_row *const row = &t->rows.at[i];
        const struct row_reading reading = run_row_read(row, field, now);
        row->ranks_last = run_field_is_metric(field) && field.kind != FIELD_BEST_STEP;
        for (size_t j = 0; j < row->count; j++)
            row->ranks_last = row->ranks_last && (row->runs[j]->nonfinite || !reading.present);
        /* Rows were built in natural order, which is far cheaper to compare than their names. */
        if (field.kind == FIELD_RUN)
            row->key = datum_number(number_i64(row->runs - t->runs.at));
        else
            row->key = reading.finite.count ? datum_number(number_f64(reading.finite.mean)) : reading.first;
    }
    if (t->rows.len)
        qsort_r(t->rows.at, t->rows.len, sizeof *t->rows.at, compare_rows, &descending);
}

struct tally {
    struct datum first;
    size_t same;
};

void run_table_hparams(const struct run_table *t, bool only_differing, name_list *out)
{
    struct map tallies = {0};
    size_t configured = 0;
    out->len = 0;
    VEC_EACH (i, &t->runs) {
        const struct series_list hparams = run_hparams(t->runs.at[i]);
        configured += hparams.len > 0;
        for (size_t j = 0; j < hparams.len; j++) {
            const struct datum value = datum_unpack(series_last_value(hparams.at[j]));
            struct tally *tally = map_get(&tallies, map_key(hparams.at[j]->tag));
            if (!tally) {
                tally = xmalloc(sizeof *tally);
                *tally = (struct tally){value, 0};
                map_put(&tallies, map_key(hparams.at[j]->tag), tally);
                VEC_PUSH(out, hparams.at[j]->tag);
            }
            tally->same += datum_compare(tally->first, value, false) == 0;
        }
    }
    size_t kept = 0;
    VEC_EACH (i, out) {
        const struct tally *const tally = map_get(&tallies, map_key(out->at[i]));
        if (!only_differing || configured == 1 || tally->same < configured)
            out->at[kept++] = out->at[i];
    }
    out->len = kept;
    VEC_SORT(out, name_compare_indirect);
    map_free_values(&tallies);
}

bool hparam_is_bookkeeping(const struct name *name)
{
    static const char *const endings[] = {
        "output_dir",     "logging_dir", "log_dir",  "logdir",   "save_dir", "out_dir",  "work_dir", "run_dir",
        "checkpoint_dir", "ckpt_dir",    "root_dir", "run_name", "run_id",   "trial_id", "job_id",   "hub_model_id"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (bytes_ends(name_bytes(name), endings[i]))
            return true;
    return name_is(name, "name");
}

const struct name *run_table_mixed_hparam(const struct run_table *t)
{
    VEC_EACH (i, &t->rows) {
        const struct series_list hparams = run_hparams(t->rows.at[i].runs[0]);
        for (size_t j = 0; j < hparams.len; j++)
            if (!strcasestr(hparams.at[j]->tag->text, "seed") &&
                run_row_read(&t->rows.at[i], run_field_of(FIELD_HPARAM, hparams.at[j]->tag), 0).varies)
                return hparams.at[j]->tag;
    }
    return NULL;
}

/* A constant does not count: Lightning gives every run an hp_metric of -1. */
static size_t count_having(const struct run_table *t, const struct name *tag)
{
    size_t count = 0;
    VEC_EACH (i, &t->runs) {
        const struct series *const s = run_metric(t->runs.at[i], tag);
        count += s && s->stats.min != s->stats.max;
    }
    return count;
}

/* Samples a few runs' leading series, and picks the best of those whose tag many runs have. NULL if none was found. */
static const struct series *typical_series(const struct run_table *t)
{
    enum { MOST_TRIED = 16, MOST_TAGS_TRIED = 4000 };
    const struct series *leading[MOST_TRIED];
    size_t counts[MOST_TRIED];
    size_t tried = 0;
    size_t most = 0;
    for (size_t i = 0, tags = 0; i < t->runs.len && tags < MOST_TAGS_TRIED; i += 1 + t->runs.len / MOST_TRIED) {
        const struct series_list scalars = run_series_of(t->runs.at[i], KIND_SCALAR);
        if (!scalars.len)
            continue;
        leading[tried] = scalars.at[leading_series(scalars.at, scalars.len)];
        counts[tried] = count_having(t, leading[tried]->tag);
        most = MAX(most, counts[tried]);
        tried++;
        tags += scalars.len;
    }
    size_t kept = 0;
    for (size_t i = 0; i < tried; i++)
        if (2 * counts[i] >= most)
            leading[kept++] = leading[i];
    return kept ? leading[leading_series(leading, kept)] : NULL;
}

void run_table_metrics(const struct run_table *t, name_list *out)
{
    const struct series *const typical = typical_series(t);
    const struct run *run = typical ? typical->run : newest_run(t->runs.at, t->runs.len, KIND_SCALAR);
    run = run || !t->runs.len ? run : t->runs.at[0];
    run = run && run->relations.training ? run->relations.training : run;
    run = run && !run->densest ? run->relations.hparams_run : run;
    const struct series_list scalars = run ? run_series_of(run, KIND_SCALAR) : (struct series_list){0};
    if (!scalars.len)
        return;
    VEC(const struct series *) validated = {0};
    for (size_t i = 0; run->relations.validation && i < scalars.len; i++)
        if (run_series(run->relations.validation, scalars.at[i]->tag, KIND_SCALAR))
            VEC_PUSH(&validated, scalars.at[i]);
    const struct series_list choice = validated.len ? (struct series_list){validated.at, validated.len} : scalars;
    const bool known = typical && typical->run == run && !validated.len;
    const struct name *const leading = known ? typical->tag : choice.at[leading_series(choice.at, choice.len)]->tag;
    VEC_FREE(&validated);
    const struct tag_pair pair = metric_pair(run, leading);
    if (pair.validation && 2 * count_having(t, pair.validation) >= count_having(t, pair.training))
        VEC_PUSH(out, pair.validation);
    VEC_PUSH(out, pair.training ? pair.training : leading);
}
