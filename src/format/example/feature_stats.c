#include "format/example/feature_stats.h"

#include <math.h>

static struct feature_tally *tally_of(struct feature_stats *stats, const struct feature *f)
{
    if (f->name.len > LIMIT_STATS_NAME_BYTES)
        return NULL;
    const bool full = stats->tallies[0].len + stats->tallies[1].len >= LIMIT_STATS_FEATURES;
    const struct name *const name = full ? name_find(f->name) : name_cached(&stats->names, f->name);
    struct feature_tally *tally = map_get(&stats->tallies[f->is_sequence], map_key(name));
    if (!tally && !full) {
        tally = xmalloc(sizeof *tally);
        *tally = (struct feature_tally){.name = name, .is_sequence = f->is_sequence, .shortest = UINT64_MAX};
        map_put(&stats->tallies[f->is_sequence], map_key(name), tally);
    }
    return tally;
}

static bool is_below(struct number a, struct number b)
{
    return a.type == NUMBER_F32 ? a.real < b.real : a.integer < b.integer;
}

static void add_values(struct feature_tally *t, struct value_list values)
{
    t->type = t->type ? t->type : values.type;
    t->mixed = t->mixed || (values.type && values.type != t->type);
    while (values.left && values.type == t->type) {
        const struct number n = values.type == FEATURE_BYTES ? number_i64((int64_t)value_take_bytes(&values).len)
                                                             : value_take_number(&values);
        if (n.type == NUMBER_F32 && !isfinite(n.real)) {
            t->nonfinite = true;
            continue;
        }
        if (!t->has_range || is_below(n, t->low))
            t->low = n;
        if (!t->has_range || is_below(t->high, n))
            t->high = n;
        t->has_range = true;
    }
}

void feature_stats_add(struct feature_stats *stats, const feature_set *features)
{
    stats->examples++;
    /* Backwards, since of two features with one name the later counts. */
    for (size_t i = features->len; i-- > 0;) {
        struct feature f = features->at[i];
        struct feature_tally *const t = tally_of(stats, &f);
        stats->incomplete = stats->incomplete || !t;
        if (!t || t->last_example == stats->examples)
            continue;
        t->last_example = stats->examples;
        t->present++;
        t->shortest = MIN(t->shortest, f.length);
        t->longest = MAX(t->longest, f.length);
        for (struct value_list values; feature_take(&f, &values);)
            add_values(t, values);
    }
}

static int compare_tallies(const void *first, const void *second)
{
    const struct feature_tally *const a = first;
    const struct feature_tally *const b = second;
    return a->is_sequence != b->is_sequence ? ORDER(a->is_sequence, b->is_sequence) : name_compare(a->name, b->name);
}

void feature_stats_list(const struct feature_stats *stats, tally_list *out)
{
    out->len = 0;
    for (size_t i = 0; i < COUNT_OF(stats->tallies); i++) {
        size_t cursor = 0;
        for (const struct feature_tally *t; (t = map_next(&stats->tallies[i], &cursor));)
            VEC_PUSH(out, *t);
    }
    VEC_SORT(out, compare_tallies);
}

void feature_stats_free(struct feature_stats *stats)
{
    map_free(&stats->names);
    for (size_t i = 0; i < COUNT_OF(stats->tallies); i++)
        map_free_values(&stats->tallies[i]);
    *stats = (struct feature_stats){0};
}
