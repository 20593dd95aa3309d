#include "query/runs/table_metrics.h"

#include "query/runs/metric.h"
#include "query/runs/run_state.h"

enum { MOST_TRIED = 16 };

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

static size_t sample_stride(const struct run_table *t)
{
    return 1 + t->runs.len / MOST_TRIED;
}

/* Samples a few runs' leading series, and picks the best of those whose metric most runs have. NULL if none was found.
 */
static const struct series *typical_series(const struct run_table *t)
{
    enum { MOST_TAGS_TRIED = 4000 };
    const struct series *leading[MOST_TRIED];
    size_t counts[MOST_TRIED];
    size_t tried = 0;
    size_t most = 0;
    for (size_t i = 0, tags = 0; i < t->runs.len && tags < MOST_TAGS_TRIED; i += sample_stride(t)) {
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
    /* A few runs may have died before their first reward. */
    for (size_t i = 0; i < tried; i++)
        if (3 * counts[i] >= 2 * most)
            leading[kept++] = leading[i];
    return kept ? leading[leading_series(leading, kept)] : NULL;
}

/* The typical run may not have been validated yet. */
static struct tag_pair find_pair(const struct run_table *t, const struct run *run, const struct name *tag)
{
    enum { MOST_TAGS = 1000 };
    struct tag_pair pair = metric_pair(run, tag);
    for (size_t i = 0; !pair.training && i < t->runs.len; i += sample_stride(t)) {
        const struct series *const s = run_scalars(t->runs.at[i], tag);
        if (s && run_series_of(s->run, KIND_SCALAR).len < MOST_TAGS)
            pair = metric_pair(s->run, s->tag);
    }
    return pair;
}

/* Of the spellings in a few runs, the one that finds a curve in most, and then the one that most use. */
static const struct name *usual_spelling(const struct run_table *t, const struct name *tag)
{
    const struct name *best = tag;
    size_t best_score = 0;
    struct map tried = {0};
    for (size_t i = 0; i < t->runs.len; i += sample_stride(t)) {
        const struct series *const s = run_metric(t->runs.at[i], tag);
        if (!s || map_get(&tried, map_key(s->tag)))
            continue;
        map_put_const(&tried, map_key(s->tag), s);
        size_t score = count_having(t, s->tag) * (t->runs.len + 1);
        VEC_EACH (j, &t->runs)
            score += run_series(t->runs.at[j], s->tag, KIND_SCALAR) != NULL;
        best = score > best_score ? s->tag : best;
        best_score = MAX(best_score, score);
    }
    map_free(&tried);
    return best;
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
    const struct tag_pair pair = validated.len ? metric_pair(run, leading) : find_pair(t, run, leading);
    VEC_FREE(&validated);
    if (pair.validation && 2 * count_having(t, pair.validation) >= count_having(t, pair.training))
        VEC_PUSH(out, usual_spelling(t, pair.validation));
    VEC_PUSH(out, usual_spelling(t, pair.training ? pair.training : leading));
}

struct spelling {
    const struct name *tag;
    size_t users;
    bool is_kept;
    struct spelling *next; /* of the same metric */
};

/* A run has both if the one does not find the other there. */
static void choose_among(struct spelling *first, const struct run *const *runs, size_t count)
{
    struct spelling *usual = first;
    for (struct spelling *each = first; each; each = each->next) {
        for (size_t i = 0; i < count; i++)
            each->users += run_series(runs[i], each->tag, KIND_SCALAR) != NULL;
        usual = each->users >= usual->users ? each : usual;
    }
    for (struct spelling *each = first; each; each = each->next) {
        each->is_kept = each == usual;
        for (size_t i = 0; !each->is_kept && i < count; i++) {
            const struct series *const own = run_series(runs[i], each->tag, KIND_SCALAR);
            each->is_kept = own && own != run_scalars(runs[i], usual->tag);
        }
    }
}

void metrics_keep_distinct(name_list *tags, const struct run *const *runs, size_t count)
{
    struct spelling *const all = xcalloc(tags->len, sizeof *all);
    struct map by_metric = {0};
    for (size_t i = 0; count > 1 && i < tags->len; i++) {
        const uint64_t metric = metric_id(runs[0]->model, tags->at[i]);
        all[i] = (struct spelling){tags->at[i], 0, true, map_get(&by_metric, metric)};
        map_put(&by_metric, metric, &all[i]);
    }
    size_t cursor = 0;
    for (struct spelling *first; (first = map_next(&by_metric, &cursor));)
        if (first->next)
            choose_among(first, runs, count);
    size_t kept = 0;
    VEC_EACH (i, tags)
        if (count < 2 || all[i].is_kept)
            tags->at[kept++] = tags->at[i];
    tags->len = kept;
    map_free(&by_metric);
    free(all);
}
