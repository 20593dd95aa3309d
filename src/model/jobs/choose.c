#include "model/jobs/choose.h"

#include "base/limits.h"
#include "model/jobs/by_place.h"

enum strength {
    NO_LINK,
    CURVE_UNTIL_RESUMED,   /* it counts only if the job has a later try */
    PLACE_BUT_OTHER_CURVE, /* a console may print a running mean */
    CURVE_ALONE,
    PLACE_ALONE,
    PLACE_AND_CURVE,
};

struct tie {
    const struct pair *pair;
    enum strength strength;
    uint32_t depth;      /* of the directory that holds both */
    struct tie *next[2]; /* of each source's ties */
};

struct node {
    struct job_source *source;
    struct node *job, *next; /* the job's first node, and its next one */
    size_t size;             /* of the job, in its first node */
    struct tie *ties;
    bool is_shared;
};

struct chooser {
    const struct pairs *pairs;
    struct node *nodes;
    VEC(struct tie) ties;
    struct choice_of_jobs out;
};

/* Being a job's output is as good as naming it. */
static bool points_to_other(const struct pair *p, size_t side)
{
    return p->names[side] || p->is_output[side];
}

static bool is_named(const struct pair *p)
{
    return points_to_other(p, 0) || points_to_other(p, 1) || p->share_process;
}

/* Whether the two cannot be one job, whatever their other partners say. */
static bool is_ruled_out(const struct pair *p)
{
    const bool has_console = p->sources[0]->is_console || p->sources[1]->is_console;
    /* Twins are told apart by the directories that they were given, where there are no times. */
    const bool is_neighbour = !p->verdict.is_timed && !is_named(p) && !p->share_directory &&
                              (source_names_neighbour_of(p->sources[0], p->sources[1]) ||
                               source_names_neighbour_of(p->sources[1], p->sources[0]));
    return p->verdict.curve_match >= CURVES_CONTRADICT || (p->verdict.curve_match == CURVES_SAME && is_neighbour) ||
           (p->verdict.curve_match == CURVES_DIFFER && !has_console && !p->is_marked);
}

static enum strength strength_of(const struct pair *p)
{
    const bool are_tries = (p->sources[0]->kinds & p->sources[1]->kinds) && !p->verdict.compete;
    if (is_ruled_out(p) || (p->verdict.are_apart && !are_tries))
        return NO_LINK;
    if (p->verdict.curve_match == CURVES_PART &&
        !(is_named(p) && (p->sources[0]->is_console || p->sources[1]->is_console)))
        return p->is_common ? NO_LINK : CURVE_UNTIL_RESUMED;
    if (p->verdict.is_late && !p->verdict.is_timed && !is_named(p) && !p->is_marked)
        return NO_LINK;
    if (!is_named(p) && !p->share_directory)
        return p->verdict.curve_match == CURVES_SAME && !p->is_common ? CURVE_ALONE : NO_LINK;
    return p->verdict.curve_match == CURVES_SAME      ? PLACE_AND_CURVE
           : p->verdict.curve_match != CURVES_UNKNOWN ? PLACE_BUT_OTHER_CURVE
                                                      : PLACE_ALONE;
}

static uint32_t shared_depth(const struct name *a, const struct name *b)
{
    uint32_t depth = 0;
    size_t i = 0;
    for (; i < a->len && i < b->len && a->text[i] == b->text[i]; i++)
        depth += a->text[i] == '/';
    return depth + ((i == a->len && b->text[i] == '/') || (i == b->len && a->text[i] == '/'));
}

static int compare_ties(const void *first, const void *second)
{
    const struct tie *const a = first;
    const struct tie *const b = second;
    if (a->strength != b->strength)
        return ORDER(b->strength, a->strength);
    const size_t side = a->pair->sources[0] == b->pair->sources[0];
    return ORDER(a->pair->sources[side]->index, b->pair->sources[side]->index);
}

static struct node *node_of(const struct chooser *c, const struct tie *tie, size_t side)
{
    return &c->nodes[tie->pair->sources[side]->index];
}

static size_t side_of(const struct tie *tie, const struct node *n)
{
    return tie->pair->sources[1] == n->source;
}

static void list_ties(struct chooser *c)
{
    VEC_EACH (i, &c->pairs->list) {
        const struct pair *const p = c->pairs->list.at[i];
        const enum strength strength = strength_of(p);
        if (strength)
            VEC_PUSH(&c->ties,
                     (struct tie){p, strength, shared_depth(p->sources[0]->set->name, p->sources[1]->set->name)});
    }
    VEC_SORT(&c->ties, compare_ties);
    for (size_t i = c->ties.len; i-- > 0;) {
        for (size_t side = 0; side < 2; side++) {
            struct node *const n = node_of(c, &c->ties.at[i], side);
            c->ties.at[i].next[side] = n->ties;
            n->ties = &c->ties.at[i];
        }
    }
}

/* A job may have a log of its own beside its standard output, which Slurm puts in NAME.out or which names that log. */
static bool compete(const struct job_source *a, const struct job_source *b, const struct pair *pair)
{
    return sources_compete(a, b) &&
           !(a->is_console && b->is_console && (a->is_stream != b->is_stream || (pair && is_named(pair))));
}

static bool shows_partners_curve(const struct node *n)
{
    for (const struct tie *t = n->ties; t; t = t->next[side_of(t, n)])
        if (t->pair->verdict.curve_match == CURVES_SAME)
            return true;
    return false;
}

/* A console is shared if it went on to another job, or names the outputs of two. One that several programs have had
 * open may be a job's and its sidecar's, but only its curve can show that. */
static bool is_shared(const struct chooser *c, const struct node *n)
{
    if (n->source->is_console && n->source->has_several_writers && !shows_partners_curve(n))
        return true;
    for (const struct tie *t = n->ties; n->source->is_console && t; t = t->next[side_of(t, n)]) {
        if (t->pair->verdict.is_abandoned || (n->source->has_trained_again && t->strength == CURVE_ALONE))
            return true;
        for (const struct tie *u = n->ties; points_to_other(t->pair, side_of(t, n)) && u != t;
             u = u->next[side_of(u, n)])
            if (points_to_other(u->pair, side_of(u, n)) &&
                (u->strength == PLACE_BUT_OTHER_CURVE) == (t->strength == PLACE_BUT_OTHER_CURVE) &&
                sources_compete(node_of(c, t, !side_of(t, n))->source, node_of(c, u, !side_of(u, n))->source))
                return true;
    }
    return false;
}

static bool can_join(const struct chooser *c, const struct node *first, const struct node *second)
{
    bool are_tries = false;
    bool overlap = false;
    bool are_apart = false;
    bool part = false;
    if (first->size + second->size > LIMIT_JOB_SOURCES)
        return false;
    for (const struct node *a = first; a; a = a->next) {
        for (const struct node *b = second; b; b = b->next) {
            const struct pair *const pair = pairs_find(c->pairs, a->source, b->source);
            if (compete(a->source, b->source, pair))
                return false;
            const bool goes_on = source_goes_on_from(a->source, b->source) || source_goes_on_from(b->source, a->source);
            /* A resumed job may repeat some steps exactly, or differently. */
            if (pair && !goes_on && is_ruled_out(pair))
                return false;
            part = part || (pair && strength_of(pair) == CURVE_UNTIL_RESUMED);
            are_tries = are_tries || goes_on;
            overlap = overlap || (pair && pair->verdict.is_timed);
            are_apart = are_apart || sources_are_apart_in_time(a->source, b->source);
        }
    }
    return are_tries || (!part && (!are_apart || overlap));
}

static bool beats(const struct tie *a, const struct tie *b)
{
    enum { CLEARLY = 2 };
    const int nearer = b->pair->verdict.distance - a->pair->verdict.distance;
    const bool have_times = a->pair->verdict.distance != DISTANCE_UNKNOWN &&
                            b->pair->verdict.distance != DISTANCE_UNKNOWN &&
                            a->pair->verdict.is_timed == b->pair->verdict.is_timed;
    if (a->strength != b->strength)
        return a->strength > b->strength;
    return have_times && abs(nearer) >= CLEARLY ? nearer > 0 : a->depth > b->depth;
}

/* Whether the job has another possible partner, which rules out `partner` and is not clearly worse. */
static bool has_rival(const struct chooser *c, const struct tie *tie, const struct node *job,
                      const struct node *partner)
{
    for (const struct node *n = job; n; n = n->next) {
        for (const struct tie *t = n->ties; t; t = t->next[side_of(t, n)]) {
            const struct node *const other = node_of(c, t, !side_of(t, n));
            if (other->job != job && other->job != partner && !other->is_shared && !beats(tie, t) &&
                !can_join(c, partner, other->job) && can_join(c, job, other->job))
                return true;
        }
    }
    return false;
}

static void merge(struct node *job, struct node *other)
{
    struct node *last = other;
    for (struct node *n = other; n; n = n->next) {
        n->job = job;
        last = n;
    }
    last->next = job->next;
    job->next = other;
    job->size += other->size;
}

/* Returns whether anything was joined, which may have left others without a rival. */
static bool join_unrivalled(struct chooser *c)
{
    bool has_joined = false;
    VEC_EACH (i, &c->ties) {
        const struct tie *const tie = &c->ties.at[i];
        struct node *const a = node_of(c, tie, 0)->job;
        struct node *const b = node_of(c, tie, 1)->job;
        if (a == b || a->is_shared || b->is_shared || !can_join(c, a, b) || has_rival(c, tie, a, b) ||
            has_rival(c, tie, b, a))
            continue;
        merge(a, b);
        has_joined = true;
    }
    return has_joined;
}

/* By kind. Within one, a job's own log comes before its standard output, and a first try before a later one. */
static bool comes_before(const struct job_source *a, const struct job_source *b)
{
    if (a->set->kind != b->set->kind)
        return a->set->kind < b->set->kind;
    if (a->has_own_file != b->has_own_file)
        return b->has_own_file;
    if (a->is_stream != b->is_stream)
        return b->is_stream;
    if (a->has_curves != b->has_curves)
        return a->has_curves;
    return a->steps.first != b->steps.first ? a->steps.first < b->steps.first : a->index < b->index;
}

static bool has_printed_curves(const struct job_source *s)
{
    VEC_EACH (i, &s->set->files)
        if (s->set->files.at[i]->facts.source == SOURCE_CONSOLE && s->set->files.at[i]->has_scalars)
            return true;
    return false;
}

/* The strongest tie to an earlier source of the job, or else to any. */
static void give_reason(const struct chooser *c, const struct node *n, struct membership *m)
{
    const struct tie *best = NULL;
    for (const struct tie *t = n->ties; t; t = t->next[side_of(t, n)]) {
        const struct node *const other = node_of(c, t, !side_of(t, n));
        const bool is_earlier = comes_before(other->source, n->source);
        if (other->job != n->job || (best && !is_earlier))
            continue;
        best = t;
        m->partner = other->source->set->name;
        if (is_earlier)
            break;
    }
    if (!best)
        return;
    const struct pair *const p = best->pair;
    m->reasons = (p->share_directory ? JOIN_DIRECTORY : 0) | (p->names[side_of(best, n)] ? JOIN_NAMES : 0) |
                 (p->names[!side_of(best, n)] ? JOIN_IS_NAMED : 0) |
                 (p->share_process || p->is_output[0] || p->is_output[1] ? JOIN_PROCESS : 0) |
                 (p->verdict.curve_match == CURVES_SAME ? JOIN_CURVE : 0);
}

static struct membership membership_of(const struct chooser *c, const struct node *n)
{
    const struct job_source *const s = n->source;
    const struct job_source *lead = s;
    struct membership m = {0};
    for (const struct node *each = n->job; n->job->size > 1 && each; each = each->next) {
        const struct job_source *const other = each->source;
        const bool goes_on = source_goes_on_from(other, s);
        lead = comes_before(other, lead) ? other : lead;
        m.position += comes_before(other, s);
        m.is_earlier_try =
            m.is_earlier_try ||
            (goes_on && ((other->kinds & s->kinds) || (s->start <= s->end && other->start <= other->end)));
        m.is_echo = m.is_echo || (s->is_console && comes_before(other, s) && !source_goes_on_from(s, other) &&
                                  has_printed_curves(other));
    }
    m.job = n->job->size > 1 ? lead->set->name : NULL;
    if (m.position)
        give_reason(c, n, &m);
    return m;
}

struct choice_of_jobs choose_jobs(const source_list *sources, const struct pairs *pairs)
{
    enum { MOST_ROUNDS = 8 };
    struct chooser c = {pairs, xcalloc(sources->len, sizeof *c.nodes)};
    VEC_EACH (i, sources)
        c.nodes[i] = (struct node){sources->at[i], &c.nodes[i], NULL, 1};
    list_ties(&c);
    VEC_EACH (i, sources) {
        struct node *const n = &c.nodes[i];
        n->is_shared = is_shared(&c, n);
        for (const struct tie *t = n->ties; n->is_shared && t; t = t->next[side_of(t, n)])
            VEC_PUSH(&c.out.offers, (struct offer){n->source, node_of(&c, t, !side_of(t, n))->source});
    }
    for (int round = 0; round < MOST_ROUNDS && join_unrivalled(&c); round++)
        continue;
    c.out.memberships = xcalloc(sources->len, sizeof *c.out.memberships);
    VEC_EACH (i, sources)
        c.out.memberships[i] = membership_of(&c, &c.nodes[i]);
    VEC_FREE(&c.ties);
    free(c.nodes);
    return c.out;
}
