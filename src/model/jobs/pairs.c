#include "model/jobs/pairs.h"

#include <math.h>

/* How much must agree. Each value counts for its digits after the first. */
enum { LEAST_VALUES = 3, LEAST_DIGITS = 6, LEAST_TURNS = 3 };

/* Loggers may be called a validation apart. A stamp in a text log may have whole seconds, in any time zone. */
static bool is_at_same_time(struct agreement a, bool has_true_clocks, double *lag)
{
    enum { USUAL_SECONDS = 60 };
    *lag = has_true_clocks ? a.lag : a.zoned_lag;
    return !(*lag > fmin(a.seconds / 2, fmax(USUAL_SECONDS, a.interval)) + (has_true_clocks ? 0.1 : 1.5));
}

/* Over the tags of the first source. */
struct tally {
    uint32_t agreeing, differing, values;
    bool loss_agrees, validation_differs, parts, has_twin, is_abandoned;
    double digits, lag;
};

/* Compares the curves that share the tag of the one at `first` with those of that metric, or with all if the other
 * source has it under no known spelling. Returns the position after them. */
static size_t count_tag(struct tally *t, const struct job_source *a, size_t first, const struct job_source *b)
{
    struct agreement best = {0};
    bool differs = false;
    bool parts = false;
    bool is_abandoned = true;
    size_t end = first;
    bool has_namesake = false;
    VEC_EACH (i, &b->curves)
        has_namesake = has_namesake || b->curves.at[i].metric == a->curves.at[first].metric;
    for (; end < a->curves.len && a->curves.at[end].tag == a->curves.at[first].tag; end++) {
        const struct source_curve *const x = &a->curves.at[end];
        VEC_EACH (i, &b->curves) {
            const struct source_curve *const y = &b->curves.at[i];
            if (has_namesake && x->metric != y->metric)
                continue;
            const struct agreement found = stretches_compare(x->stretch, y->stretch);
            const bool has_true_clocks = x->has_true_clock && y->has_true_clock;
            double lag;
            parts = parts || found.parts;
            differs = differs || (found.differs && has_namesake);
            if (!found.agrees ||
                (MIN(x->distinctiveness, y->distinctiveness) == DISTINCT_IF_NOISY && found.turns < LEAST_TURNS))
                continue;
            if (!is_at_same_time(found, has_true_clocks, &lag)) {
                t->has_twin = t->has_twin || found.digits >= LEAST_DIGITS;
                continue;
            }
            t->lag = fmin(t->lag, has_true_clocks || isnan(lag) ? lag : fmax(lag, 1));
            is_abandoned = is_abandoned && ((a->is_console && x->is_abandoned) || (b->is_console && y->is_abandoned));
            best = found.digits >= best.digits ? found : best;
        }
    }
    t->agreeing += best.agrees;
    t->differing += !best.agrees && differs;
    t->validation_differs =
        t->validation_differs || (!best.agrees && differs && a->curves.at[first].distinctiveness == DISTINCT_LOSS &&
                                  phase_in_name(name_bytes(a->curves.at[first].tag)) >= PHASE_VALIDATION);
    t->parts = t->parts || (!best.agrees && parts);
    t->values += best.values;
    t->digits += best.digits;
    t->loss_agrees = t->loss_agrees || (best.agrees && a->curves.at[first].distinctiveness >= DISTINCT_LOSS);
    t->is_abandoned = t->is_abandoned || (best.agrees && is_abandoned);
    return end;
}

/* A console may print a running mean of one metric and the exact value of another, so some may differ. */
static enum curve_match curve_match_of(const struct tally *t)
{
    if (t->parts)
        return CURVES_PART;
    if (t->validation_differs)
        return t->loss_agrees ? CURVES_UNKNOWN : CURVES_CONTRADICT;
    if (t->values >= LEAST_VALUES && t->digits >= LEAST_DIGITS && t->agreeing >= t->differing &&
        (t->loss_agrees || !t->differing))
        return CURVES_SAME;
    return t->has_twin ? CURVES_OF_TWINS : t->differing && !t->loss_agrees ? CURVES_DIFFER : CURVES_UNKNOWN;
}

static uint8_t distance_of(double seconds)
{
    static const double least_seconds = 0.02;
    return seconds < 1e12 ? (uint8_t)(log2(fmax(seconds / least_seconds, 1)) / 2) : DISTANCE_UNKNOWN;
}

static struct verdict judge(struct job_source *a, struct job_source *b)
{
    /* Loggers write to their files only now and then. */
    enum { FLUSH_SECONDS = 30 };
    struct tally t = {.lag = NAN};
    job_source_analyse(a);
    job_source_analyse(b);
    for (size_t i = 0; !(a->kinds & b->kinds) && i < a->curves.len;)
        i = count_tag(&t, a, i, b);
    const enum curve_match curve_match = curve_match_of(&t);
    const bool is_same = curve_match == CURVES_SAME;
    return (struct verdict){curve_match,
                            is_same && !isnan(t.lag),
                            is_same && t.is_abandoned,
                            sources_compete(a, b),
                            sources_are_apart_in_time(a, b),
                            source_is_late(a, b) || source_is_late(b, a),
                            {source_goes_on_from(a, b), source_goes_on_from(b, a)},
                            !is_same ? DISTANCE_UNKNOWN
                                     : distance_of(isnan(t.lag) ? fmax(sources_end_gap(a, b), FLUSH_SECONDS) : t.lag)};
}

/* Returns whether the verdict changed. */
static bool update_verdict(struct pair *pair)
{
    if (pair->versions[0] == pair->sources[0]->version && pair->versions[1] == pair->sources[1]->version)
        return false;
    const struct verdict old = pair->verdict;
    const struct verdict now = pair->verdict = judge(pair->sources[0], pair->sources[1]);
    pair->versions[0] = pair->sources[0]->version;
    pair->versions[1] = pair->sources[1]->version;
    return old.curve_match != now.curve_match || old.is_timed != now.is_timed || old.is_abandoned != now.is_abandoned ||
           old.compete != now.compete || old.is_late != now.is_late || old.are_apart != now.are_apart ||
           old.goes_on[0] != now.goes_on[0] || old.goes_on[1] != now.goes_on[1] || old.distance != now.distance;
}

static uint64_t key_of(const struct job_source *a, const struct job_source *b)
{
    return hash_mix(hash_mix(0, MIN(a->serial, b->serial)), MAX(a->serial, b->serial));
}

void pairs_begin(struct pairs *p)
{
    p->earlier = p->by_sources;
    p->by_sources = (struct map){0};
    p->list.len = 0;
}

struct pair *pairs_find(const struct pairs *p, const struct job_source *a, const struct job_source *b)
{
    return map_get(&p->by_sources, key_of(a, b));
}

struct pair *pairs_obtain(struct pairs *p, struct job_source *a, struct job_source *b)
{
    struct pair *pair = pairs_find(p, a, b);
    if (pair)
        return pair;
    pair = map_get(&p->earlier, key_of(a, b));
    if (pair) {
        map_put(&p->earlier, key_of(a, b), NULL);
        pair->names[0] = pair->names[1] = pair->share_directory = pair->is_marked = pair->is_common = false;
        pair->is_output[0] = pair->is_output[1] = pair->share_process = false;
    } else {
        pair = xmalloc(sizeof *pair);
        *pair = (struct pair){{a->index < b->index ? a : b, a->index < b->index ? b : a}};
    }
    map_put(&p->by_sources, key_of(a, b), pair);
    VEC_PUSH(&p->list, pair);
    update_verdict(pair);
    return pair;
}

void pairs_end(struct pairs *p)
{
    map_free_values(&p->earlier);
}

bool pairs_judge(struct pairs *p)
{
    bool changed = false;
    VEC_EACH (i, &p->list)
        changed = update_verdict(p->list.at[i]) || changed;
    return changed;
}

void pairs_free(struct pairs *p)
{
    map_free_values(&p->by_sources);
    VEC_FREE(&p->list);
}
