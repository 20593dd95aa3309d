#include "query/runs/metric.h"

#include "base/path.h"
#include "base/words.h"
#include "model/declared.h"
#include "model/defined/defined.h"
#include "model/metric_index.h"
#include "model/nan_verdict.h"

#include <math.h>

/* Lightning logs -1 for hp_metric, and scripts log 0, only to have the metric listed beside the hyperparameters. */
static bool starts_with_placeholder(const struct series *s)
{
    const struct block *const first = series_current(s)->at[0].block;
    const double value = number_real(block_value(first, 0));
    return !s->lines && !s->stepless && first->first_step == 0 && (value == 0 || value == -1);
}

uint64_t metric_best_at(const struct series *s, bool highest)
{
    uint64_t best_at = highest ? s->stats.max_at : s->stats.min_at;
    const uint64_t first = best_at == 0 && starts_with_placeholder(s);
    const uint64_t end = series_nan_verdict(s).zeros_at;
    if (!first && (best_at < end || best_at == NO_POINT))
        return best_at;
    const struct chain *const current = series_current(s);
    const double sign = highest ? 1 : -1;
    double best = -INFINITY;
    best_at = NO_POINT;
    VEC_EACH (i, current) {
        const struct block *const b = current->at[i].block;
        for (size_t j = i == 0 ? first : 0;
             sign * (highest ? b->max : b->min) > best && j < b->count && current->at[i].start + j < end; j++) {
            const double value = sign * number_real(block_value(b, j));
            best_at = isfinite(value) && value > best ? current->at[i].start + j : best_at;
            best = isfinite(value) ? fmax(best, value) : best;
        }
    }
    return best_at;
}

static double mean_of(const struct series *line, uint64_t first, uint64_t count)
{
    double sum = 0;
    for (uint64_t i = first; i < first + count; i++) {
        uint64_t at = i;
        const struct block *const b = series_block_at(line, &at);
        sum += number_real(block_value(b, at));
    }
    return sum / (double)count;
}

/* 1 if the curve ends above where it starts, -1 if below, and 0 if it is flat or has diverged. */
static int movement_of(const struct series *s)
{
    enum { MOST_AVERAGED = 32 };
    const struct series *const line = series_line(s, 0);
    const uint64_t first = starts_with_placeholder(line) && series_count(line) > 2;
    const uint64_t count = CLAMP((series_count(line) - first) / 4, 1, MOST_AVERAGED);
    return s->stats.nonfinite ? 0
                              : ORDER(mean_of(line, series_count(line) - count, count), mean_of(line, first, count));
}

/* 1 if the curve is higher in each quarter than in the one before, -1 if lower, and else 0. */
static int steady_movement_of(const struct series *s)
{
    enum { PARTS = 4, MOST_AVERAGED = 32 };
    const struct series *const line = series_line(s, 0);
    const uint64_t part = series_count(line) / PARTS;
    const uint64_t count = MIN(part, MOST_AVERAGED);
    int sum = 0;
    for (uint64_t i = 1; part && !s->stats.nonfinite && i < PARTS; i++)
        sum += ORDER(mean_of(line, i * part, count), mean_of(line, (i - 1) * part, count));
    return sum / (PARTS - 1);
}

/* Sums `movement` over a sample of the runs that have the tag, and leaves the sample's size in *asked. */
static int count_votes(const struct model *m, const struct name *tag, int (*movement)(const struct series *s),
                       int *asked)
{
    enum { MOST_ASKED = 64 };
    int votes = 0;
    *asked = 0;
    for (size_t i = 0; i < m->runs.len && *asked < MOST_ASKED; i++) {
        const struct series *const s = run_scalars(m->runs.at[i], tag);
        votes += s ? movement(s) : 0;
        *asked += s && series_count(s) > 1;
    }
    return votes;
}

/* Whether the curves override the direction that the name suggests. One curve is enough for an ambiguous name, such as
 * IoU.error. A loss is never overridden: if it rises, training has gone wrong. */
static bool curves_overrule(const struct model *m, const struct name *tag, enum direction named)
{
    enum { TELLING_RUNS = 3 };
    const struct bytes name = name_bytes(tag);
    const bool is_mixed = metric_suggests_lower(name) && metric_suggests_higher(name);
    if (text_mentions(path_leaf(name), "loss") ||
        (!is_mixed && text_mentions(name, "loss perplexity regret reward accuracy")))
        return false;
    int asked;
    const int against = count_votes(m, tag, steady_movement_of, &asked) * (named == DIRECTION_LOWER ? 1 : -1);
    return is_mixed ? 2 * against > asked : against == asked && asked >= TELLING_RUNS;
}

static enum direction declared_direction(const struct model *m, const struct name *tag)
{
    for (size_t i = 0; m->series_of_kind[KIND_GOAL] && i < m->runs.len; i++) {
        const struct run *const run = m->runs.at[i];
        const struct series *const s = run_series_of(run, KIND_GOAL).len ? run_scalars(run, tag) : NULL;
        const struct datum goal = s ? run_declared(run, s->tag, KIND_GOAL) : (struct datum){0};
        if (goal.kind)
            return number_real(goal.number) > 0 ? DIRECTION_HIGHER : DIRECTION_LOWER;
    }
    return DIRECTION_UNKNOWN;
}

enum direction metric_direction(const struct model *m, const struct name *tag)
{
    const enum direction declared = declared_direction(m, tag);
    if (declared)
        return declared;
    const struct definition *const definition = model_definition_of(m, tag);
    if (definition && definition_direction(definition))
        return definition_direction(definition);
    const enum direction named = metric_direction_by_name(name_bytes(tag));
    const enum direction opposite = named == DIRECTION_LOWER ? DIRECTION_HIGHER : DIRECTION_LOWER;
    if (named)
        return curves_overrule(m, tag, named) ? opposite : named;
    const int votes = count_votes(m, tag, movement_of, &(int){0});
    return votes ? votes > 0 ? DIRECTION_HIGHER : DIRECTION_LOWER : DIRECTION_UNKNOWN;
}

const struct name *metric_among(const struct model *m, const struct map *tags, const struct name *tag)
{
    enum { MOST_COMPARED = 32 };
    const struct name *found = tags && tags->len ? map_get(tags, map_key(tag)) : NULL;
    size_t cursor = 0;
    for (const struct name *each; !found && tags && tags->len <= MOST_COMPARED && (each = map_next(tags, &cursor));)
        found = metric_id(m, each) == metric_id(m, tag) ? each : NULL;
    return found;
}

/* Leaves the tag's other words in `stem`. */
static enum phase split_of(const struct name *tag, struct buffer *stem)
{
    struct bytes rest = name_bytes(tag);
    buffer_truncate(stem, 0);
    for (struct bytes word; (word = word_next(&rest)).len;) {
        /* Lightning logs train_loss_epoch and train_loss_step beside val_loss. */
        const bool is_suffix = !rest.len && stem->len && (bytes_is(word, "epoch") || bytes_is(word, "step"));
        if (!phase_of_word(word) && !is_suffix)
            buffer_printf(stem, "%.*s ", (int)word.len, word.data);
    }
    return phase_in_name(name_bytes(tag));
}

/* A quick test that avoids parsing most of a run's tags. */
static bool has_every_word(const struct name *tag, struct bytes words)
{
    for (struct bytes word; (word = bytes_cut(&words, ' ')).len;)
        if (!memmem(tag->text, tag->len, word.data, word.len))
            return false;
    return true;
}

struct tag_pair metric_pair(const struct run *run, const struct name *tag)
{
    /* The counterpart that is wanted most has the highest score. */
    static const int for_training[] = {[PHASE_VALIDATION] = 2, [PHASE_TEST] = 1};
    static const int for_validation[COUNT_OF(for_training)] = {[PHASE_TRAINING] = 2, [PHASE_NONE] = 1};
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    struct buffer stem = {0};
    struct buffer other_stem = {0};
    const bool is_training = split_of(tag, &stem) < PHASE_VALIDATION;

    const struct name *best = NULL;
    int best_score = 0;
    for (size_t i = 0; i < scalars.len; i++) {
        const struct name *const other = scalars.at[i]->tag;
        if (!has_every_word(other, buffer_bytes(&stem)))
            continue;
        const int score = (is_training ? for_training : for_validation)[split_of(other, &other_stem)];
        if (score > best_score && bytes_equal(buffer_bytes(&stem), buffer_bytes(&other_stem))) {
            best = other;
            best_score = score;
        }
    }
    buffer_free(&stem);
    buffer_free(&other_stem);
    if (!best)
        return (struct tag_pair){0};
    return is_training ? (struct tag_pair){tag, best} : (struct tag_pair){best, tag};
}
