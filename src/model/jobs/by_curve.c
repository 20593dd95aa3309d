#include "model/jobs/by_curve.h"

#include "base/limits.h"

#include <math.h>

/* A value that more sources share, as every job with one seed does its first, points to none of them. */
enum { MOST_SHARING = 256, LEAST_VOTES = 2 };

struct entry {
    double value;
    uint32_t source, kinds;
};

/* The values at one landmark, in order. */
struct column {
    VEC(struct entry) entries;
};

static int compare_entries(const void *a, const void *b)
{
    return ORDER(((const struct entry *)a)->value, ((const struct entry *)b)->value);
}

static void fill_columns(struct map *columns, const source_list *sources)
{
    VEC_EACH (i, sources) {
        const struct job_source *const s = sources->at[i];
        VEC_EACH (j, &s->landmarks) {
            const struct landmark mark = s->landmarks.at[j];
            struct column *c = map_get(columns, (uint64_t)mark.place);
            if (!c) {
                c = xcalloc(1, sizeof *c);
                map_put(columns, (uint64_t)mark.place, c);
            }
            VEC_PUSH(&c->entries, (struct entry){mark.value, s->index, s->kinds});
        }
    }
    size_t cursor = 0;
    for (struct column *c; (c = map_next(columns, &cursor));)
        VEC_SORT(&c->entries, compare_entries);
}

static size_t first_from(const struct column *c, double value)
{
    size_t lo = 0;
    for (size_t hi = c->entries.len; lo < hi;) {
        const size_t middle = lo + (hi - lo) / 2;
        if (c->entries.at[middle].value < value)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

struct ballot {
    uint32_t *votes; /* for each source */
    VEC(uint32_t) voted_for;
};

/* The source with fewer digits finds the other. */
static void vote(struct ballot *b, const struct job_source *s, const struct column *c, double value)
{
    const double reach = rounding_of(value) + fabs(value) * 1e-6;
    const size_t first = first_from(c, value - reach);
    if (first + MOST_SHARING < c->entries.len && c->entries.at[first + MOST_SHARING].value <= value + reach)
        return;
    for (size_t i = first; i < c->entries.len && c->entries.at[i].value <= value + reach; i++)
        if (!(c->entries.at[i].kinds & s->kinds) && !b->votes[c->entries.at[i].source]++)
            VEC_PUSH(&b->voted_for, c->entries.at[i].source);
}

/* Leaves in the ballot those worth comparing, and returns whether they are few enough. Where there are many, those
 * that share only a value or two by chance give way. */
static bool shortlist(struct ballot *b, const struct job_source *s, const source_list *sources)
{
    uint32_t most = 0;
    VEC_EACH (i, &b->voted_for)
        most = MAX(most, b->votes[b->voted_for.at[i]]);
    const uint32_t least = b->voted_for.len > LIMIT_JOB_TWINS ? MAX(LEAST_VOTES, most / 2) : LEAST_VOTES;
    size_t kept = 0;
    VEC_EACH (i, &b->voted_for) {
        const uint32_t other = b->voted_for.at[i];
        if (b->votes[other] >= least && !sources_are_apart_in_time(s, sources->at[other]))
            b->voted_for.at[kept++] = other;
        b->votes[other] = 0;
    }
    b->voted_for.len = kept;
    return kept <= LIMIT_JOB_TWINS;
}

/* A later try may pass no landmark, so it is compared with every source, unless there are very many. */
static void pair_later_tries(const source_list *sources, struct pairs *out)
{
    size_t tries = 0;
    VEC_EACH (i, sources)
        tries += step_span_resumes(sources->at[i]->steps);
    for (size_t i = 0; tries * sources->len <= LIMIT_JOB_TRY_PAIRS && i < sources->len; i++)
        for (size_t j = 0; step_span_resumes(sources->at[i]->steps) && j < sources->len; j++)
            if (sources->at[j]->has_curves && !(sources->at[i]->kinds & sources->at[j]->kinds))
                pairs_obtain(out, sources->at[i], sources->at[j]);
}

void pair_by_curve(const source_list *sources, struct pairs *out)
{
    struct map columns = {0};
    struct ballot ballot = {xcalloc(sources->len, sizeof *ballot.votes)};
    bool *const is_common = xcalloc(sources->len, sizeof *is_common);
    fill_columns(&columns, sources);
    VEC_EACH (i, sources) {
        struct job_source *const s = sources->at[i];
        ballot.voted_for.len = 0;
        VEC_EACH (j, &s->landmarks)
            vote(&ballot, s, map_get(&columns, (uint64_t)s->landmarks.at[j].place), s->landmarks.at[j].value);
        is_common[i] = !shortlist(&ballot, s, sources);
        for (size_t j = 0; !is_common[i] && j < ballot.voted_for.len; j++)
            pairs_obtain(out, s, sources->at[ballot.voted_for.at[j]]);
    }
    pair_later_tries(sources, out);
    VEC_EACH (i, &out->list) {
        struct pair *const pair = out->list.at[i];
        pair->is_common = is_common[pair->sources[0]->index] || is_common[pair->sources[1]->index];
    }
    size_t cursor = 0;
    for (struct column *c; (c = map_next(&columns, &cursor));)
        VEC_FREE(&c->entries);
    map_free_values(&columns);
    VEC_FREE(&ballot.voted_for);
    free(ballot.votes);
    free(is_common);
}
