#include "query/runs/best_checkpoint.h"

#include "base/path.h"
#include "base/words.h"
#include "model/jobs/same_curve.h"
#include "model/run_relations.h"
#include "query/runs/metric.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"

typedef VEC(struct listed_checkpoint *) checkpoint_refs;

/* HuggingFace takes the name with or without its prefix. */
static const struct series *declared_validation(const struct run *run)
{
    const struct name *const name = run_hparam(run, name_of("metric_for_best_model")).text;
    return name ? run_scalars(run, phase_in_name(name_bytes(name)) ? name : name_format("eval_%s", name->text)) : NULL;
}

/* The series by which the run's checkpoints are judged; NULL if it has none. */
static const struct series *run_validation(const struct run *run)
{
    const struct run *const measured = run->relations.validation ? run->relations.validation : run;
    const struct series_list scalars = run_series_of(measured, KIND_SCALAR);
    const struct series *found = declared_validation(run);
    VEC(const struct series *) held_out = {0};
    for (enum phase phase = PHASE_VALIDATION; !found && !held_out.len && phase <= PHASE_TEST; phase++)
        for (size_t i = 0; i < scalars.len; i++)
            if ((measured != run || phase_in_name(name_bytes(scalars.at[i]->tag)) == phase) &&
                !scalars.at[i]->is_defined && metric_direction_by_name(name_bytes(scalars.at[i]->tag)) &&
                !text_mentions(name_bytes(scalars.at[i]->tag), "sec best"))
                VEC_PUSH(&held_out, scalars.at[i]);
    found = held_out.len ? held_out.at[leading_series(held_out.at, held_out.len)] : found;
    VEC_FREE(&held_out);
    return found;
}

/* A validation, under the number that a checkpoint saved then would have. */
struct result {
    int64_t number;
    double value;
};

typedef VEC(struct result) result_list;

/* Of several under one number, the last counts. */
static void list_results(result_list *out, const struct series *validation, const struct series *epochs)
{
    struct point_iterator at = {series_current(validation)};
    struct point_iterator epoch = {epochs ? series_current(epochs) : NULL};
    for (; at.index < chain_count(at.chain); at.index++) {
        const struct point point = point_iterator_get(&at);
        struct result result = {point.step, number_real(point.value)};
        if (epochs) {
            if (!stretch_seek(stretch_of(epoch.chain), point.step, &epoch))
                continue;
            const double number = number_real(point_iterator_get(&epoch).value);
            if (number != floor(number) || fabs(number) > LARGEST_PLAN)
                continue;
            result.number = (int64_t)number;
        }
        while (out->len && VEC_LAST(out).number >= result.number)
            out->len--;
        VEC_PUSH(out, result);
    }
}

static int compare_results(const void *a, const void *b)
{
    return ORDER(((const struct result *)a)->number, ((const struct result *)b)->number);
}

static const struct result *result_at(const result_list *results, int64_t number)
{
    return bsearch(&(struct result){number}, results->at, results->len, sizeof *results->at, compare_results);
}

enum numbering { NUMBERED_ALIKE, NUMBERED_FROM_ONE, NUMBERING_UNKNOWN };

/* Where a log counts every epoch from 0, the names of the checkpoints may count from 0 or from 1. */
static enum numbering numbering_of(const result_list *results, const checkpoint_refs *saved)
{
    if (results->len < 2 || results->at[0].number != 0 || results->at[1].number != 1)
        return NUMBERED_ALIKE;
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;
    VEC_EACH (i, saved) {
        lowest = MIN(lowest, saved->at[i]->step);
        highest = MAX(highest, saved->at[i]->step);
    }
    if (lowest && highest == VEC_LAST(results).number + 1)
        return NUMBERED_FROM_ONE;
    /* As 4, 9 and 14 are, when every fifth is saved. */
    const bool is_periodic = lowest > 1 && highest > lowest && (highest + 1) % (lowest + 1) == 0 && highest % lowest;
    return !lowest || is_periodic || highest == VEC_LAST(results).number ? NUMBERED_ALIKE : NUMBERING_UNKNOWN;
}

/* A checkpoint has a score only if it was validated: the step before counts, since many logs number steps from 0. */
static void score(const struct series *validation, const checkpoint_refs *all, bool by_epoch)
{
    const struct series *const epochs = by_epoch ? run_epochs(validation->run) : NULL;
    checkpoint_refs saved = {0};
    result_list results = {0};
    VEC_EACH (i, all)
        if (all->at[i]->has_step && all->at[i]->counts_epochs == by_epoch)
            VEC_PUSH(&saved, all->at[i]);
    if (saved.len)
        list_results(&results, validation, validation->run->facts.unit == UNIT_EPOCHS ? NULL : epochs);
    const bool is_dense = results.len > 1 && results.at[0].number + 1 == results.at[1].number;
    const bool has_unit = !by_epoch || epochs || validation->run->facts.unit == UNIT_EPOCHS || is_dense;
    const enum numbering numbering = numbering_of(&results, &saved);
    for (size_t i = 0; results.len && has_unit && numbering != NUMBERING_UNKNOWN && i < saved.len; i++) {
        const struct result *result = numbering == NUMBERED_ALIKE ? result_at(&results, saved.at[i]->step) : NULL;
        if (!result && (numbering == NUMBERED_FROM_ONE || !is_dense))
            result = result_at(&results, saved.at[i]->step - 1);
        saved.at[i]->metric = result ? validation->tag : NULL;
        saved.at[i]->score = result ? result->value : 0;
    }
    VEC_FREE(&saved);
    VEC_FREE(&results);
}

static bool holds_model(const struct listed_checkpoint *c)
{
    return !text_mentions(path_leaf(name_bytes(c->asset.path)), "optim sched rng scaler");
}

/* Whether it was there before the job began, as a teacher or what an earlier job left. */
static bool predates(const struct asset *a, const struct run *run)
{
    enum { CLOCK_ERROR_SECONDS = 600 };
    const struct log_file *const first = run->densest ? run->densest->strands->file : NULL;
    return first && log_source_has_clock(first->facts.source) && isfinite(first->first_time) &&
           fabs(first->modified - first->last_time) < CLOCK_ERROR_SECONDS &&
           a->modified < first->first_time - CLOCK_ERROR_SECONDS;
}

static void judge_run(const struct run *run, const checkpoint_refs *saved, const struct map *flipped)
{
    const struct series *const validation = run_validation(run);
    struct listed_checkpoint *best = NULL;
    struct listed_checkpoint *called_best = NULL;
    size_t called = 0;
    const bool is_usable = validation && !validation->lines && !validation->stepless;
    const bool higher = is_usable && metric_higher_is_better(run->model, validation->tag) !=
                                         (metric_among(run->model, flipped, validation->tag) != NULL);
    for (int by_epoch = 0; is_usable && by_epoch < 2; by_epoch++)
        score(validation, saved, by_epoch);
    VEC_EACH (i, saved) {
        struct listed_checkpoint *const c = saved->at[i];
        if (c->metric && isfinite(c->score) && holds_model(c) &&
            (!best || (higher ? c->score > best->score : c->score < best->score)))
            best = c;
        if (!c->has_step && holds_model(c) && words_include(path_leaf(name_bytes(c->asset.path)), "best")) {
            called_best = c;
            called++;
        }
    }
    /* A job that keeps one file under the name "best" has seen every validation. */
    const bool is_best_of_all = best && best->score == (higher ? validation->stats.max : validation->stats.min);
    best = called == 1 && !is_best_of_all ? called_best : best;
    if (best)
        best->is_best = true;
}

void checkpoints_judge(listed_checkpoints *all, const struct model *m, const struct map *flipped)
{
    struct map by_owner = {0};
    VEC_EACH (i, all) {
        struct listed_checkpoint *const c = &all->at[i];
        c->metric = NULL;
        c->is_best = false;
        if (!c->asset.owner || predates(&c->asset, model_run(m, c->asset.owner)))
            continue;
        if (!map_get(&by_owner, map_key(c->asset.owner)))
            map_put(&by_owner, map_key(c->asset.owner), xcalloc(1, sizeof(checkpoint_refs)));
        checkpoint_refs *const saved = map_get(&by_owner, map_key(c->asset.owner));
        VEC_PUSH(saved, c);
    }
    size_t cursor = 0;
    for (checkpoint_refs *saved; (saved = map_next(&by_owner, &cursor));) {
        judge_run(model_run(m, saved->at[0]->asset.owner), saved, flipped);
        VEC_FREE(saved);
    }
    map_free_values(&by_owner);
}
