#include "model/defined/defined.h"

#include "base/clock.h"
#include "model/defined/derivation.h"

struct definitions {
    VEC(struct definition) each; /* every one after those that it uses */
    uint64_t signature;
};

struct derived {
    struct derivation derivation;
    bool is_listed, was_listed;
};

struct run_derivations {
    bool is_current;
    size_t count;
    struct derived each[];
};

static int compare_to_tag(const void *tag, const void *series)
{
    return name_compare(tag, (*(const struct series *const *)series)->tag);
}

static size_t position_of(const struct run *run, const struct name *tag)
{
    return vec_lower_bound(tag, (const void *)run->series.at, run->kind_start[KIND_SCALAR + 1], sizeof *run->series.at,
                           compare_to_tag);
}

static void set_listed(struct run *run, struct derived *d, bool is_listed)
{
    if (d->is_listed == is_listed)
        return;
    struct series *const s = d->derivation.series;
    VEC_RESERVE(&run->series, run->series.len + 1);
    struct series **const at = run->series.at + position_of(run, s->tag);
    const size_t after = run->series.len - (size_t)(at - run->series.at) - !is_listed;
    memmove((void *)(at + is_listed), (void *)(at + !is_listed), after * sizeof *at);
    if (is_listed)
        *at = s;
    run->series.len = run->series.len + is_listed - !is_listed;
    for (size_t kind = KIND_SCALAR + 1; kind <= KIND_COUNT; kind++)
        run->kind_start[kind] = run->kind_start[kind] + is_listed - !is_listed;
    map_put(&run->series_by_key, series_key(s->tag, KIND_SCALAR), is_listed ? s : NULL);
    d->is_listed = is_listed;
}

void defined_withdraw(struct run *run)
{
    for (size_t i = 0; run->derivations && i < run->derivations->count; i++)
        set_listed(run, &run->derivations->each[i], false);
    if (run->derivations)
        run->derivations->is_current = false;
}

/* Returns whether a series came or went. */
static bool publish_run(struct run *run, const struct definitions *all, double deadline)
{
    if (!run->derivations) {
        run->derivations = xcalloc(1, sizeof *run->derivations + all->each.len * sizeof(struct derived));
        run->derivations->count = all->each.len;
    }
    bool is_finished = true;
    bool has_changed = false;
    defined_withdraw(run);
    VEC_EACH (i, &all->each) {
        struct derived *const d = &run->derivations->each[i];
        /* One that is left unfinished holds up those that may use it. */
        is_finished =
            derivation_update(&d->derivation, &all->each.at[i], run, is_finished ? deadline : 0) && is_finished;
        set_listed(run, d, d->derivation.series && series_count(d->derivation.series));
        has_changed = has_changed || d->is_listed != d->was_listed;
        d->was_listed = d->is_listed;
    }
    run->derivations->is_current = is_finished;
    return has_changed;
}

void defined_publish(struct model *m, bool all)
{
    const double deadline = m->defining_seconds > 0 ? clock_steady() + m->defining_seconds : (double)INFINITY;
    m->is_defining = false;
    for (size_t i = 0; m->definitions && i < m->runs.len; i++) {
        struct run *const run = m->runs.at[i];
        if (run->derivations && run->derivations->is_current && !all)
            continue;
        /* A run that has listed none yet has none to lose by waiting. */
        if ((run->derivations || clock_steady() < deadline) && publish_run(run, m->definitions, deadline))
            run->catalogue_version = ++m->catalogue_version;
        m->is_defining = m->is_defining || !run->derivations || !run->derivations->is_current;
        m->version++;
    }
}

void defined_free_run(struct run *run)
{
    defined_withdraw(run);
    for (size_t i = 0; run->derivations && i < run->derivations->count; i++)
        derivation_free(&run->derivations->each[i].derivation);
    free(run->derivations);
    run->derivations = NULL;
}

void defined_free(struct model *m)
{
    if (!m->definitions)
        return;
    VEC_EACH (i, &m->definitions->each)
        definition_free(&m->definitions->each.at[i]);
    VEC_FREE(&m->definitions->each);
    free(m->definitions);
    m->definitions = NULL;
}

const struct definition *model_definition_of(const struct model *m, const struct name *tag)
{
    for (size_t i = 0; m->definitions && i < m->definitions->each.len; i++)
        if (m->definitions->each.at[i].name == tag)
            return &m->definitions->each.at[i];
    return NULL;
}

static bool uses_any(const struct definition *d, const struct definition *others, size_t count)
{
    VEC_EACH (i, &d->nodes)
        for (size_t j = 0; j < count; j++)
            if (&others[j] != d && d->nodes.at[i].operation == DO_NAME && d->nodes.at[i].name == others[j].name)
                return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return name_compare(((const struct definition *)a)->name, ((const struct definition *)b)->name);
}

/* Those that use one another in a circle end up last, and find nothing to use. */
static void put_in_order(struct definition *each, size_t count)
{
    for (size_t placed = 0; placed < count; placed++) {
        size_t ready = placed;
        while (ready + 1 < count && uses_any(&each[ready], each + placed, count - placed))
            ready++;
        const struct definition next = each[ready];
        each[ready] = each[placed];
        each[placed] = next;
    }
}

bool model_define(struct model *m, const struct map *texts)
{
    uint64_t signature = 0;
    size_t cursor = 0;
    for (const struct name *text; (text = map_next(texts, &cursor));)
        signature += hash_mix(1, map_key(text));
    if (signature == (m->definitions ? m->definitions->signature : 0))
        return false;
    VEC_EACH (i, &m->runs) {
        defined_free_run(m->runs.at[i]);
        m->runs.at[i]->catalogue_version = ++m->catalogue_version;
    }
    defined_free(m);
    m->version++;
    if (!texts->len)
        return true;
    m->definitions = xcalloc(1, sizeof *m->definitions);
    m->definitions->signature = signature;
    cursor = 0;
    struct definition parsed;
    for (const struct name *text; (text = map_next(texts, &cursor));)
        if (definition_parse(&parsed, name_bytes(text), &(struct error){0}) && parsed.nodes.len)
            VEC_PUSH(&m->definitions->each, parsed);
    VEC_SORT(&m->definitions->each, compare_names);
    put_in_order(m->definitions->each.at, m->definitions->each.len);
    return true;
}
