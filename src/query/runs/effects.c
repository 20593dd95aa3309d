#include "query/runs/effects.h"

#include "base/clock.h"
#include "base/hash.h"
#include "model/nan_verdict.h"
#include "model/run_relations.h"
#include "query/runs/hparam_roles.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"

#include <math.h>

/* The spread among runs with the same value cannot be judged from fewer repeats than this. */
enum { LEAST_REPEATS = 2, LEAST_RUNS_FOR_RANGES = 8, MOST_RANGES = 8 };

struct effect_sample {
    const struct run *run;
    double score;
};

/* A hyperparameter, and the positions of the samples that have it. */
struct pending_hparam {
    const struct name *name;
    VEC(uint32_t) samples;
};

/* The runs that have one value, or a range of values. */
struct level {
    struct datum value;
    struct moments scores;
    double best;      /* the highest score, with the sign that makes higher better */
    uint64_t members; /* a hash */
};

typedef VEC(struct level) level_list;

/* Sets are hashed by summing these, so consecutive numbers need two rounds of mixing to look unrelated. */
static uint64_t scramble(uint64_t x)
{
    return hash_mix(hash_mix(0, x), 0);
}

/* Whether it died well before the end of its plan. */
static bool stopped_early(const struct run *run, double now)
{
    return run_progress(run, 0, now).done < 0.95 && run_state(run, now) != STATE_DONE && !run_is_live(run, now);
}

/* Their best is not what they would have reached. If they are many, as when a sweep prunes trials, they stay. */
static void drop_stopped(struct effects *e, double now)
{
    size_t kept = 0;
    VEC_EACH (i, &e->samples)
        e->stopped += stopped_early(e->samples.at[i].run, now);
    e->stopped = 4 * e->stopped <= e->samples.len ? e->stopped : 0;
    VEC_EACH (i, &e->samples)
        if (!e->stopped || !stopped_early(e->samples.at[i].run, now))
            e->samples.at[kept++] = e->samples.at[i];
    e->samples.len = kept;
}

/* In one pass over what the runs have, since each may have names of its own. */
static void queue_hparams(struct effects *e, const name_list *hparams)
{
    struct map by_name = {0};
    VEC_RESERVE(&e->pending, hparams->len);
    VEC_EACH (i, hparams) {
        if (hparam_is_bookkeeping(hparams->at[i]))
            continue;
        VEC_PUSH(&e->pending, (struct pending_hparam){hparams->at[i]});
        map_put(&by_name, map_key(hparams->at[i]), &VEC_LAST(&e->pending));
    }
    VEC_EACH (i, &e->samples) {
        const struct series_list own = run_hparams(e->samples.at[i].run);
        for (size_t j = 0; j < own.len; j++) {
            struct pending_hparam *const hparam = map_get(&by_name, map_key(own.at[j]->tag));
            if (hparam)
                VEC_PUSH(&hparam->samples, (uint32_t)i);
        }
    }
    map_free(&by_name);
}

static void drop_pending(struct effects *e)
{
    for (; e->pending.len; e->pending.len--)
        VEC_FREE(&VEC_LAST(&e->pending).samples);
}

void effects_start(struct effects *e, const struct run_table *t, const name_list *hparams, struct run_field metric,
                   double now)
{
    e->metric = metric;
    drop_pending(e);
    e->samples.len = e->ranked.len = e->diverged = e->live = e->stopped = 0;
    VEC_EACH (i, &t->runs) {
        const struct run *const run = t->runs.at[i];
        const struct datum score = run_read(run, metric, now);
        /* A training that is logged as two runs counts once, by its validation. */
        if (!datum_is_numeric(score) || !run_hparams(run).len ||
            (run->relations.validation && run_read(run->relations.validation, metric, now).kind))
            continue;
        /* The best value from before a run diverged is often its first, and would swamp every effect. */
        const struct series *const s = run_field_is_metric(metric) ? run_metric(run, metric.name) : NULL;
        if (isfinite(number_real(score.number)) && (!s || !series_nan_verdict(s).ends_in_nan)) {
            VEC_PUSH(&e->samples, (struct effect_sample){run, number_real(score.number)});
            e->live += run_is_live(run, now);
        } else {
            e->diverged++;
        }
    }
    drop_stopped(e, now);
    e->runs = e->samples.len;
    queue_hparams(e, hparams);
}

static void merge_level(struct level *into, const struct level *from)
{
    if (!into->scores.count || from->best > into->best) {
        into->value = from->value;
        into->best = from->best;
    }
    moments_merge(&into->scores, &from->scores);
    into->members += from->members;
}

/* Returns the scores of all the runs that have the hyperparameter. */
static struct moments gather_levels(const struct effects *e, const struct pending_hparam *hparam, level_list *levels)
{
    struct map by_value[DATUM_TEXT + 1] = {0};
    struct moments all = {0};
    VEC_RESERVE(levels, hparam->samples.len);
    VEC_EACH (at, &hparam->samples) {
        const size_t i = hparam->samples.at[at];
        const double score = e->samples.at[i].score;
        const struct datum value = run_hparam(e->samples.at[i].run, hparam->name);
        if (!value.kind)
            continue;
        struct level *level = map_get(&by_value[value.kind], datum_pack(value).natural);
        if (!level) {
            level = &levels->at[levels->len++];
            *level = (struct level){0};
            map_put(&by_value[value.kind], datum_pack(value).natural, level);
        }
        merge_level(
            level,
            &(struct level){value, {1, score, 0, score, score}, e->metric.higher_first ? score : -score, scramble(i)});
        moments_add(&all, score);
    }
    for (size_t i = 0; i < COUNT_OF(by_value); i++)
        map_free(&by_value[i]);
    return all;
}

/* Whether there are too many distinct values, as in a random search. Seeds, and integers that never repeat, are only
 * identifiers, and get no ranges. */
static bool needs_ranges(const struct name *name, const level_list *levels, size_t runs)
{
    bool is_quantity = levels->len < runs;
    if (runs < LEAST_RUNS_FOR_RANGES || 2 * levels->len <= runs || strcasestr(name->text, "seed"))
        return false;
    VEC_EACH (i, levels) {
        const struct datum value = levels->at[i].value;
        if (value.kind != DATUM_NUMBER)
            return false;
        is_quantity = is_quantity || number_real(value.number) != floor(number_real(value.number));
    }
    return is_quantity;
}

static int compare_levels(const void *a, const void *b)
{
    return datum_compare(((const struct level *)a)->value, ((const struct level *)b)->value, false);
}

/* Each range has about as many runs. */
static void form_ranges(level_list *levels, size_t runs)
{
    const size_t wanted = MIN((size_t)sqrt((double)runs), MOST_RANGES);
    size_t len = 0;
    VEC_SORT(levels, compare_levels);
    for (size_t i = 0, passed = 0, range = SIZE_MAX; i < levels->len; i++) {
        const struct level level = levels->at[i];
        if (range != passed * wanted / runs)
            levels->at[len++] = (struct level){0};
        range = passed * wanted / runs;
        merge_level(&levels->at[len - 1], &level);
        passed += level.scores.count;
    }
    levels->len = len;
}

/* With no effect, the share of the squares that lies between k levels of n runs has a beta distribution. This asks
 * for two of its standard deviations above its mean, which chance gives about one time in twenty. */
static bool beats_chance(double share, double k, double n)
{
    const double mean = (k - 1) / (n - 1);
    return share > mean + 2 * sqrt(2 * mean * (1 - mean) / (n + 1));
}

static void judge(struct effect *effect, const level_list *levels, struct moments all, bool higher_is_better)
{
    const struct level *best = levels->at;
    double within = 0;
    VEC_EACH (i, levels) {
        const double lead = levels->at[i].scores.mean - best->scores.mean;
        best = (higher_is_better ? lead > 0 : lead < 0) ? &levels->at[i] : best;
        within += levels->at[i].scores.squares;
        effect->division += scramble(levels->at[i].members);
    }
    if (levels->len < 2 || all.count < levels->len + LEAST_REPEATS)
        return;
    if (!(all.squares > 0 && isfinite(all.squares))) {
        effect->verdict = EFFECT_NO_VARIANCE;
        return;
    }
    const double k = (double)levels->len;
    const double between = all.squares - within;
    const double noise = within / (all.count - k);
    effect->explained = CLAMP((between - (k - 1) * noise) / (all.squares + noise), 0.0, 1.0);
    effect->verdict = beats_chance(between / all.squares, k, all.count) ? EFFECT_CLEAR : EFFECT_MAY_BE_CHANCE;
    effect->best_value = best->value;
}

static struct effect measure(const struct effects *e, const struct pending_hparam *hparam)
{
    const struct name *const name = hparam->name;
    level_list levels = {0};
    const struct moments all = gather_levels(e, hparam, &levels);
    struct effect effect = {name,
                            EFFECT_TOO_FEW_RUNS,
                            NAN,
                            .runs = all.count,
                            .values = levels.len,
                            .by_ranges = needs_ranges(name, &levels, all.count)};
    if (effect.by_ranges)
        form_ranges(&levels, all.count);
    judge(&effect, &levels, all, e->metric.higher_first);
    VEC_FREE(&levels);
    return effect;
}

static int compare_effects(const void *a, const void *b)
{
    const struct effect *const x = a;
    const struct effect *const y = b;
    const int order =
        datum_compare(datum_number(number_f64(x->explained)), datum_number(number_f64(y->explained)), true);
    return order ? order : name_compare(x->name, y->name);
}

static void find_twins(struct effects *e)
{
    struct map by_division = {0};
    VEC_EACH (i, &e->ranked) {
        struct effect *const effect = &e->ranked.at[i];
        struct effect *const first = map_get(&by_division, effect->division);
        if (!first) {
            map_put(&by_division, effect->division, effect);
        } else if (effect->verdict <= EFFECT_MAY_BE_CHANCE) {
            effect->twin = first->name;
            first->twin = first->twin ? first->twin : effect->name;
        }
    }
    map_free(&by_division);
}

bool effects_continue(struct effects *e, double deadline)
{
    while (e->pending.len) {
        const struct effect effect = measure(e, &VEC_LAST(&e->pending));
        VEC_FREE(&VEC_LAST(&e->pending).samples);
        e->pending.len--;
        VEC_PUSH(&e->ranked, effect);
        if (e->pending.len && clock_steady() > deadline)
            return false;
    }
    VEC_SORT(&e->ranked, compare_effects);
    find_twins(e);
    return true;
}

void effects_free(struct effects *e)
{
    drop_pending(e);
    VEC_FREE(&e->samples);
    VEC_FREE(&e->pending);
    VEC_FREE(&e->ranked);
}

void effect_note(struct buffer *out, const struct effect *effect)
{
    static const char *const verdicts[] = {[EFFECT_CLEAR] = "",
                                           [EFFECT_MAY_BE_CHANCE] = "may be chance",
                                           [EFFECT_TOO_FEW_RUNS] = "too few runs to tell",
                                           [EFFECT_NO_VARIANCE] = "no variance to explain"};
    const size_t empty = out->len;
    buffer_puts(out, verdicts[effect->verdict]);
    if (effect->twin)
        buffer_printf(out, "%svaries with %s", out->len > empty ? "; " : "", effect->twin->text);
    if (effect->by_ranges)
        buffer_printf(out, "%sby ranges", out->len > empty ? "; " : "");
}
