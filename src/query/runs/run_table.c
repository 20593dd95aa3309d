#include "query/runs/run_table.h"

#include "query/runs/finding_text.h"
#include "query/runs/hparam_roles.h"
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

bool series_falls_short(const struct series *s, const struct series *furthest)
{
    const struct chain *const points = series_current(furthest);
    const double end = (double)series_last_block(furthest)->last_step;
    const double pace = (end - (double)points->at[0].block->first_step) / (double)(chain_count(points) - 1);
    /* Episodes end at uneven steps, so the last points of equal runs may be nearly an interval apart. */
    return pace > 0 && end - (double)series_last_block(s)->last_step >= fmax(0.99 * pace, 0.05 * end);
}

const struct series *series_further(const struct series *a, const struct series *b)
{
    if (!b || series_ends_nonfinite(b))
        return a;
    return a && series_last_block(a)->last_step >= series_last_block(b)->last_step ? a : b;
}

/* A run that stopped early of its own accord has reached its best. */
static bool is_short(const struct run *run, struct run_field field, const struct series *furthest, double now)
{
    const struct series *const s = furthest ? run_metric(run, field.name) : NULL;
    const bool is_about_end = field.kind == FIELD_LAST || field.kind == FIELD_DELTA;
    return s && series_falls_short(s, furthest) && (is_about_end || run_state(run, now) != STATE_DONE);
}

/* NULL if they all end at one step. */
static const struct series *furthest_in(const struct run_row *row, const struct name *tag)
{
    const struct series *furthest = NULL;
    int64_t least = INT64_MAX;
    for (size_t i = 0; row->count > 1 && i < row->count; i++) {
        const struct series *const s = run_metric(row->runs[i], tag);
        furthest = series_further(furthest, s);
        least = s ? MIN(least, series_last_block(s)->last_step) : least;
    }
    return furthest && least < series_last_block(furthest)->last_step ? furthest : NULL;
}

struct row_reading run_row_read(const struct run_row *row, struct run_field field, double now)
{
    struct row_reading reading = {0};
    const struct series *const furthest = run_field_is_metric(field) ? furthest_in(row, field.name) : NULL;
    for (size_t i = 0; i < row->count; i++) {
        const struct datum value = run_read(row->runs[i], field, now);
        reading.first = reading.first.kind ? reading.first : value;
        reading.varies = reading.varies || (value.kind && datum_compare(reading.first, value, false) != 0);
        reading.present += value.kind != DATUM_NONE;
        if (!datum_is_numeric(value) || !isfinite(number_real(value.number)))
            continue;
        if (is_short(row->runs[i], field, furthest, now))
            reading.fell_short++;
        else
            moments_add(&reading.finite, number_real(value.number));
    }
    return reading;
}

struct datum run_row_value(const struct run_row *row, struct run_field field, double now)
{
    if (field.kind == FIELD_RUN)
        return datum_text(row->name);
    if (field.kind == FIELD_STATE)
        return datum_text(name_of(run_state_name(most_pressing_state(row->runs, row->count, now, &(size_t){0}))));
    if (field.kind == FIELD_FINDINGS) {
        unsigned kinds = 0;
        for (size_t i = 0; i < row->count; i++)
            kinds |= finding_kinds(run_findings(row->runs[i]));
        return kinds ? datum_text(finding_kinds_name(kinds)) : (struct datum){0};
    }
    const struct row_reading r = run_row_read(row, field, now);
    if (!r.varies || (run_field_is_metric(field) && !r.finite.count))
        return r.first;
    if (field.kind == FIELD_HPARAM || !r.finite.count)
        return (struct datum){0};
    if (field.kind == FIELD_STEP && fabs(r.finite.max) < LARGEST_PLAN)
        return datum_number(number_i64((int64_t)r.finite.max));
    const bool is_latest = field.kind == FIELD_UPDATED || field.kind == FIELD_SECONDS_LEFT;
    return datum_number(number_f64(field.kind == FIELD_AGE ? r.finite.min : is_latest ? r.finite.max : r.finite.mean));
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
    size_t same, having;
    enum hparam_interest interest;
};

/* Those that take several values come first, then those that people vary, and then those that most runs have. */
static int compare_by_interest(const void *a, const void *b, void *tallies)
{
    const struct name *const names[] = {*(const struct name *const *)a, *(const struct name *const *)b};
    const struct tally *const x = map_get(tallies, map_key(names[0]));
    const struct tally *const y = map_get(tallies, map_key(names[1]));
    if ((x->same < x->having) != (y->same < y->having))
        return x->same < x->having ? -1 : 1;
    if (x->interest != y->interest)
        return ORDER(x->interest, y->interest);
    return x->having != y->having ? ORDER(y->having, x->having) : name_compare(names[0], names[1]);
}

size_t run_table_hparams(const struct run_table *t, bool only_differing, name_list *out)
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
                *tally = (struct tally){value, .interest = hparam_interest_of(hparams.at[j]->tag)};
                map_put(&tallies, map_key(hparams.at[j]->tag), tally);
                VEC_PUSH(out, hparams.at[j]->tag);
            }
            tally->having++;
            tally->same += datum_compare(tally->first, value, false) == 0;
        }
    }
    size_t kept = 0;
    size_t varying = 0;
    VEC_EACH (i, out) {
        const struct tally *const tally = map_get(&tallies, map_key(out->at[i]));
        varying += tally->same < tally->having;
        if (!only_differing || configured == 1 || tally->same < configured)
            out->at[kept++] = out->at[i];
    }
    out->len = kept;
    if (out->len && only_differing)
        qsort_r((void *)out->at, out->len, sizeof *out->at, compare_by_interest, &tallies);
    else
        VEC_SORT(out, name_compare_indirect);
    map_free_values(&tallies);
    return varying;
}
