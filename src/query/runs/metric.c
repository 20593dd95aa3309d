#include "query/runs/metric.h"
#include "model/declared.h"

#include <ctype.h>
#include <math.h>

static bool contains_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(text, words[i]))
            return true;
    return false;
}

/* Takes the next run of letters and digits off the text. Empty at the end. */
static struct bytes next_word(struct bytes *text)
{
    while (text->len && !isalnum(text->data[0]))
        *text = bytes_from(*text, 1);
    struct bytes word = bytes_at(text->data, 0);
    while (word.len < text->len && isalnum(text->data[word.len]))
        word.len++;
    *text = bytes_from(*text, word.len);
    return word;
}

static bool is_one_of(struct bytes word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes_is_any_case(word, words[i]))
            return true;
    return false;
}

enum direction metric_direction_by_name(const struct name *tag)
{
    static const char *const lower[] = {"loss", "error", "cost", "perplexity", "regret"};
    static const char *const lower_words[] = {"err",  "wer", "cer", "fid", "mse", "mae",    "rmse",
                                              "mape", "nll", "ppl", "bpb", "bpc", "latency"};
    static const char *const higher[] = {"accuracy", "precision", "recall", "reward", "return",     "score",
                                         "bleu",     "rouge",     "psnr",   "ssim",   "success",    "likelihood",
                                         "auroc",    "per_sec",   "/sec",   "exact",  "throughput", "explained_var"};
    static const char *const higher_words[] = {"acc",  "top", "pass", "auc", "f1",  "iou", "miou",
                                               "dice", "map", "ap",   "r2",  "mrr", "mcc", "ndcg",
                                               "elbo", "fps", "sps",  "mfu", "rew", "win"};
    if (contains_any(tag->text, lower, COUNT_OF(lower)))
        return DIRECTION_LOWER;
    bool is_higher = contains_any(tag->text, higher, COUNT_OF(higher));
    struct bytes rest = name_bytes(tag);
    for (struct bytes word; (word = next_word(&rest)).len;) {
        /* As in AP50 and top1. */
        while (word.len > 2 && isdigit(word.data[word.len - 1]))
            word.len--;
        if (is_one_of(word, lower_words, COUNT_OF(lower_words)))
            return DIRECTION_LOWER;
        is_higher = is_higher || is_one_of(word, higher_words, COUNT_OF(higher_words));
    }
    return is_higher ? DIRECTION_HIGHER : DIRECTION_UNKNOWN;
}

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
    if (best_at != 0 || !starts_with_placeholder(s))
        return best_at;
    const struct chain *const current = series_current(s);
    const double sign = highest ? 1 : -1;
    double best = -INFINITY;
    best_at = NO_POINT;
    VEC_EACH (i, current) {
        const struct block *const b = current->at[i].block;
        for (size_t j = i == 0; sign * (highest ? b->max : b->min) > best && j < b->count; j++) {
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

static enum direction declared_direction(const struct model *m, const struct name *tag)
{
    for (size_t i = 0; m->series_of_kind[KIND_GOAL] && i < m->runs.len; i++) {
        const struct run *const run = m->runs.at[i];
        const struct datum goal = run_declared(run, tag, KIND_GOAL);
        if (goal.kind && run_series(run, tag, KIND_SCALAR))
            return number_real(goal.number) > 0 ? DIRECTION_HIGHER : DIRECTION_LOWER;
    }
    return DIRECTION_UNKNOWN;
}

enum direction metric_direction(const struct model *m, const struct name *tag)
{
    enum { MOST_ASKED = 64 };
    const enum direction declared = declared_direction(m, tag);
    const enum direction named = declared ? declared : metric_direction_by_name(tag);
    int votes = 0;
    for (size_t i = 0, asked = 0; !named && i < m->runs.len && asked < MOST_ASKED; i++) {
        const struct series *const s = run_series(m->runs.at[i], tag, KIND_SCALAR);
        votes += s ? movement_of(s) : 0;
        asked += s && series_count(s) > 1;
    }
    return votes ? votes > 0 ? DIRECTION_HIGHER : DIRECTION_LOWER : named;
}

enum split { SPLIT_NONE, SPLIT_TRAINING, SPLIT_VALIDATION, SPLIT_TEST };

/* Leaves the tag's other words in `stem`. */
static enum split split_of(const struct name *tag, struct buffer *stem)
{
    static const char *const training[] = {"train", "training", "trn"};
    static const char *const validation[] = {"val", "valid", "validation", "eval", "evaluation", "dev"};
    static const char *const test[] = {"test", "testing"};
    enum split split = SPLIT_NONE;
    struct bytes rest = name_bytes(tag);
    buffer_truncate(stem, 0);
    for (struct bytes word; (word = next_word(&rest)).len;) {
        if (is_one_of(word, training, COUNT_OF(training)))
            split = SPLIT_TRAINING;
        else if (is_one_of(word, validation, COUNT_OF(validation)))
            split = SPLIT_VALIDATION;
        else if (is_one_of(word, test, COUNT_OF(test)))
            split = SPLIT_TEST;
        /* Lightning logs train_loss_epoch and train_loss_step beside val_loss. */
        else if (rest.len || !(bytes_is(word, "epoch") || bytes_is(word, "step")) || !stem->len)
            buffer_printf(stem, "%.*s ", (int)word.len, word.data);
    }
    return split;
}

/* A quick test that spares most of a run's tags from being taken apart. */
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
    static const int for_training[] = {[SPLIT_VALIDATION] = 2, [SPLIT_TEST] = 1};
    static const int for_validation[COUNT_OF(for_training)] = {[SPLIT_TRAINING] = 2, [SPLIT_NONE] = 1};
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    struct buffer stem = {0};
    struct buffer other_stem = {0};
    const bool is_training = split_of(tag, &stem) < SPLIT_VALIDATION;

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
