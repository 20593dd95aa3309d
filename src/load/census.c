#include "load/census.h"

#include <math.h>

static struct feature_tally *tally_of(struct census *c, const struct feature *f)
{
    if (f->name.len > LIMIT_CENSUS_NAME_BYTES)
        return NULL;
    const bool full = c->tallies[0].len + c->tallies[1].len >= LIMIT_CENSUS_FEATURES;
    const struct name *const name = full ? name_find(f->name) : name_cached(&c->names, f->name);
    struct feature_tally *tally = map_get(&c->tallies[f->is_sequence], map_key(name));
    if (!tally && !full) {
        tally = xmalloc(sizeof *tally);
        *tally = (struct feature_tally){.name = name, .is_sequence = f->is_sequence, .shortest = UINT64_MAX};
        map_put(&c->tallies[f->is_sequence], map_key(name), tally);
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

void census_add(struct census *c, const feature_set *features)
{
    c->examples++;
    /* Backwards, since of two features with one name the later counts. */
    for (size_t i = features->len; i-- > 0;) {
        struct feature f = features->at[i];
        struct feature_tally *const t = tally_of(c, &f);
        c->incomplete = c->incomplete || !t;
        if (!t || t->last_example == c->examples)
            continue;
        t->last_example = c->examples;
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

void census_list(const struct census *c, tally_list *out)
{
    out->len = 0;
    for (size_t i = 0; i < COUNT_OF(c->tallies); i++) {
        size_t cursor = 0;
        for (const struct feature_tally *t; (t = map_next(&c->tallies[i], &cursor));)
            VEC_PUSH(out, *t);
    }
    VEC_SORT(out, compare_tallies);
}

void census_free(struct census *c)
{
    map_free(&c->names);
    for (size_t i = 0; i < COUNT_OF(c->tallies); i++)
        map_free_values(&c->tallies[i]);
    *c = (struct census){0};
}
