#include "model/computed_series.h"

#include "base/hash.h"
#include "model/against_tag.h"
#include "model/merged_lines.h"

enum { SWEEPS_KEPT = 2 };

enum computation { COMPUTE_MERGED, COMPUTE_AGAINST };

struct computed {
    enum computation how;
    uint32_t sweeps_unused;
    union {
        struct merged_lines merged;
        struct against_tag against;
    };
};

/* An operand's address is only a key. If a new series reuses the address, the chain marks detect the change. */
struct computed_set {
    struct map by_operands;
};

static struct computed *obtain(enum computation how, const struct series *first, const struct series *second)
{
    struct map *const all = &first->run->computed->by_operands;
    const uint64_t key = hash_mix(hash_mix(how, map_key(first)), map_key(second));
    struct computed *c = map_get(all, key);
    if (!c) {
        c = xcalloc(1, sizeof *c);
        c->how = how;
        map_put(all, key, c);
    }
    c->sweeps_unused = 0;
    return c;
}

const struct series *computed_merged(const struct series *s)
{
    struct merged_lines *const merged = &obtain(COMPUTE_MERGED, s, NULL)->merged;
    merged_lines_update(merged, s);
    return merged->series;
}

const struct series *computed_against(const struct series *y, const struct series *x, double deadline, bool *unfinished)
{
    struct against_tag *const against = &obtain(COMPUTE_AGAINST, y, x)->against;
    *unfinished = !against_tag_update(against, y, x, deadline) || *unfinished;
    return against->series;
}

const struct series *computed_numbered(const struct series *y, double deadline, bool *unfinished)
{
    return computed_against(y, NULL, deadline, unfinished);
}

static void free_computed(struct computed *c)
{
    if (c->how == COMPUTE_MERGED)
        merged_lines_free(&c->merged);
    else
        against_tag_free(&c->against);
    free(c);
}

static void sweep(struct computed_set *set, uint32_t sweeps_kept)
{
    struct map kept = {0};
    for (size_t i = 0; i < set->by_operands.cap; i++) {
        struct computed *const c = set->by_operands.slots[i].value;
        if (c && c->sweeps_unused++ < sweeps_kept)
            map_put(&kept, set->by_operands.slots[i].key, c);
        else if (c)
            free_computed(c);
    }
    map_free(&set->by_operands);
    set->by_operands = kept;
}

void computed_series_sweep(const struct model *m)
{
    VEC_EACH (i, &m->runs)
        if (m->runs.at[i]->computed->by_operands.len)
            sweep(m->runs.at[i]->computed, SWEEPS_KEPT);
}

struct computed_set *computed_set_create(void)
{
    return xcalloc(1, sizeof(struct computed_set));
}

void computed_set_free(struct computed_set *set)
{
    sweep(set, 0);
    free(set);
}
