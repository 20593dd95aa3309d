#include "graph/compare/matching.h"

/* Sets of features, and one more thing that nodes may share: being between the same two partners. */
enum {
    NAME = 1 << FEATURE_NAME,
    STEM = 1 << FEATURE_STEM,
    KIND = 1 << FEATURE_KIND,
    ATTRIBUTES = 1 << FEATURE_ATTRIBUTES,
    ABOVE = 1 << FEATURE_ABOVE,
    BELOW = 1 << FEATURE_BELOW,
    SAMPLE = 1 << FEATURE_SAMPLE,
    WEIGHTS = 1 << FEATURE_WEIGHTS,
    NEIGHBOURS = 1 << FEATURES,
};

enum { SAMPLED_ELEMENTS = 64, OTHER_WEIGHT_COST = 2 };

enum among { AMONG_NONE, AMONG_ALL, AMONG_INPUTS, AMONG_OPS, AMONG_FED, AMONG_SAMPLED, AMONG_UNUSED };

/* Pairs the nodes that share `key`, wherever they are, and then spreads to the neighbours that share `spread`. */
struct pass {
    enum among among;
    unsigned key;
    enum pair_rule rule;
    unsigned spread;
};

/* Inputs are paired first, so that two swapped inputs show up as a difference. */
static const struct pass inputs_pass = {AMONG_INPUTS, STEM | KIND, PAIR_EVEN};

/* The alternative first passes: they trust the order of names, the names themselves, or neither. */
static const struct pass starts[] = {
    {AMONG_OPS, STEM | KIND, PAIR_EVEN},
    {AMONG_OPS, NAME | KIND, PAIR_UNIQUE, STEM | ATTRIBUTES},
    {AMONG_NONE},
};

static const struct pass passes[] = {
    {AMONG_SAMPLED, SAMPLE | STEM | ATTRIBUTES, PAIR_UNIQUE, STEM | ATTRIBUTES},
    {AMONG_OPS, STEM | ATTRIBUTES | ABOVE | BELOW, PAIR_UNIQUE},
    {AMONG_OPS, STEM | KIND, PAIR_UNIQUE},
    {AMONG_FED, STEM | ABOVE, PAIR_UNIQUE, STEM | ATTRIBUTES},
    {AMONG_OPS, STEM | BELOW, PAIR_UNIQUE, STEM | ATTRIBUTES},
    {AMONG_SAMPLED, SAMPLE | ATTRIBUTES, PAIR_UNIQUE},
    {AMONG_OPS, ABOVE | BELOW, PAIR_UNIQUE, ATTRIBUTES},
    {AMONG_OPS, STEM | ABOVE | BELOW | WEIGHTS, PAIR_UNIQUE, STEM | ATTRIBUTES},
    {AMONG_OPS, STEM | ABOVE | BELOW, PAIR_ALL, STEM | ATTRIBUTES},
    {AMONG_OPS, ABOVE | BELOW, PAIR_ALL, ATTRIBUTES},
    {AMONG_NONE, 0, PAIR_UNIQUE, STEM | KIND},
    {AMONG_FED, ABOVE, PAIR_UNIQUE, ATTRIBUTES},
    {AMONG_OPS, BELOW, PAIR_UNIQUE, ATTRIBUTES},
    {AMONG_INPUTS, KIND, PAIR_UNIQUE, KIND},
    {AMONG_NONE, 0, PAIR_ALL, STEM | ATTRIBUTES},
    {AMONG_NONE, 0, PAIR_ALL, STEM | KIND},
    {AMONG_OPS, NEIGHBOURS, PAIR_UNIQUE, KIND},
    {AMONG_UNUSED, STEM | ATTRIBUTES | SAMPLE, PAIR_EVEN},
    {AMONG_UNUSED, STEM | KIND, PAIR_EVEN},
    {AMONG_UNUSED, NAME | KIND, PAIR_ALL},
    {AMONG_ALL, NAME, PAIR_UNIQUE, KIND},
};

struct matcher {
    const struct skeleton *s;
    struct pairing pairing;
    const struct pass *pass;
    size_t spread_within, spread_across; /* the first pair that this pass has yet to spread from, in each way */
    offer_list everywhere, nearby;
};

bool links_agree(const struct pairing *p, struct vertex_link a, struct vertex_link b)
{
    if (a.vertex == UNPAIRED || b.vertex == UNPAIRED)
        return a.vertex == b.vertex;
    return p->partner[SIDE_A][a.vertex] == b.vertex && a.output == b.output;
}

static uint64_t key_of(const struct vertex *v, unsigned features)
{
    uint64_t key = 0;
    for (unsigned f = 0; f < FEATURES; f++)
        if (features >> f & 1U)
            key = hash_mix(key, v->features[f]);
    return key;
}

/* Extends the matching to a pair's inputs and consumers: those in its own scope, or all. */
static void spread_from(struct matcher *m, size_t pair, bool within_scope)
{
    const struct vertex *const all[] = {m->s[SIDE_A].vertices, m->s[SIDE_B].vertices};
    const uint32_t made = m->pairing.made.at[pair];
    const struct vertex *const v[] = {&all[SIDE_A][made], &all[SIDE_B][m->pairing.partner[SIDE_A][made]]};
    for (size_t i = 0; i < MIN(v[SIDE_A]->input_count, v[SIDE_B]->input_count); i++) {
        const uint32_t a = v[SIDE_A]->inputs[i].vertex;
        const uint32_t b = v[SIDE_B]->inputs[i].vertex;
        if (a == UNPAIRED || b == UNPAIRED || m->pairing.partner[SIDE_A][a] != UNPAIRED)
            continue;
        const bool in_reach =
            !within_scope || (all[SIDE_A][a].scope == v[SIDE_A]->scope && all[SIDE_B][b].scope == v[SIDE_B]->scope);
        if (in_reach && key_of(&all[SIDE_A][a], m->pass->spread) == key_of(&all[SIDE_B][b], m->pass->spread))
            pairing_join(&m->pairing, a, b);
    }
    EACH_SIDE (side) {
        for (const struct vertex_link *l = v[side]->consumers; l < v[side]->consumers + v[side]->consumer_count; l++) {
            const struct vertex *const to = &all[side][l->vertex];
            if (m->pairing.partner[side][l->vertex] == UNPAIRED && (!within_scope || to->scope == v[side]->scope))
                VEC_PUSH(&m->nearby, (struct offer){hash_mix(hash_mix(key_of(to, m->pass->spread), l->slot), l->output),
                                                    l->vertex, side});
        }
    }
    /* Only a pass that does nothing else may guess among consumers that look alike. */
    pairing_settle(&m->pairing, &m->nearby, m->pass->among == AMONG_NONE ? m->pass->rule : PAIR_UNIQUE, NULL, NULL);
}

/* Breadth first, so that the nearest sure pair decides, and a scope at a time, so that layers stay whole. */
static void spread(void *matcher)
{
    struct matcher *const m = matcher;
    while (m->pass->spread && m->spread_across < m->pairing.made.len) {
        const bool within_scope = m->spread_within < m->pairing.made.len;
        spread_from(m, within_scope ? m->spread_within++ : m->spread_across++, within_scope);
    }
}

static bool is_among(const struct vertex *v, enum among among)
{
    switch (among) {
    case AMONG_INPUTS:
        return !v->node->def || (node_has(v->node, OP_INPUT) && !v->input_count);
    case AMONG_OPS:
        return !node_is_weight(v->node);
    case AMONG_FED:
        return v->is_fed;
    case AMONG_SAMPLED:
        return v->features[FEATURE_SAMPLE] != 0;
    case AMONG_UNUSED:
        return !v->consumer_count;
    default:
        return among == AMONG_ALL;
    }
}

/* False if its first input, or its first consumer, has no partner. */
static bool neighbours_key(const struct pairing *p, enum side side, const struct vertex *v, uint64_t *key)
{
    const uint32_t before = v->input_count ? pairing_id(p, side, v->inputs->vertex) : UNPAIRED;
    const uint32_t after = v->consumer_count ? pairing_id(p, side, v->consumers->vertex) : UNPAIRED;
    *key = hash_mix(before, after);
    return before != UNPAIRED && (after != UNPAIRED || !v->consumer_count);
}

static void run_pass(struct matcher *m, const struct pass *pass)
{
    if (m->pairing.made.len == MIN(m->s[SIDE_A].count, m->s[SIDE_B].count))
        return;
    m->pass = pass;
    m->spread_within = 0;
    /* Weights are the surest evidence, so what lies around them is paired before anything else spreads. */
    m->spread_across = pass->among == AMONG_SAMPLED ? m->pairing.made.len : 0;
    EACH_SIDE (side) {
        for (uint32_t i = 0; i < m->s[side].count; i++) {
            const struct vertex *const v = &m->s[side].vertices[i];
            if (m->pairing.partner[side][i] != UNPAIRED || !is_among(v, pass->among))
                continue;
            uint64_t key = key_of(v, pass->key);
            if (pass->key != NEIGHBOURS || neighbours_key(&m->pairing, side, v, &key))
                VEC_PUSH(&m->everywhere, (struct offer){key, i, side});
        }
    }
    /* After each guess among equal candidates, spread from it before guessing again, or the guesses could conflict. */
    pairing_settle(&m->pairing, &m->everywhere, pass->rule, pass->rule == PAIR_ALL ? spread : NULL, m);
    spread(m);
}

static void pair_arguments(struct matcher *m)
{
    if (!m->s[SIDE_A].body->def ||
        m->s[SIDE_A].body->def->signature.input_count != m->s[SIDE_B].body->def->signature.input_count)
        return;
    EACH_SIDE (side)
        for (uint32_t i = 0; i < m->s[side].count; i++)
            if (!m->s[side].vertices[i].node->def)
                VEC_PUSH(&m->everywhere, (struct offer){m->s[side].vertices[i].node->argument, i, side});
    pairing_settle(&m->pairing, &m->everywhere, PAIR_UNIQUE, NULL, NULL);
}

/* Two identical heads can be told apart only by which output each produces. */
static void pair_results(struct matcher *m)
{
    if (m->s[SIDE_A].terminals.len != m->s[SIDE_B].terminals.len)
        return;
    VEC_EACH (i, &m->s[SIDE_A].terminals) {
        const uint32_t a = m->s[SIDE_A].terminals.at[i].source.vertex;
        const uint32_t b = m->s[SIDE_B].terminals.at[i].source.vertex;
        if (a != UNPAIRED && b != UNPAIRED &&
            key_of(&m->s[SIDE_A].vertices[a], STEM | ABOVE) == key_of(&m->s[SIDE_B].vertices[b], STEM | ABOVE))
            pairing_join(&m->pairing, a, b);
    }
}

static struct pairing match_from(const struct skeleton s[SIDES], const struct pass *start)
{
    struct matcher m = {s};
    pairing_init(&m.pairing, s[SIDE_A].count, s[SIDE_B].count);
    pair_arguments(&m);
    run_pass(&m, &inputs_pass);
    pair_results(&m);
    run_pass(&m, start);
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        run_pass(&m, &passes[i]);
    VEC_FREE(&m.everywhere);
    VEC_FREE(&m.nearby);
    return m.pairing;
}

/* About how many differences the pairing would show. */
static uint64_t cost_of(const struct skeleton s[SIDES], const struct pairing *p)
{
    uint64_t cost = (uint64_t)s[SIDE_A].count + s[SIDE_B].count - 2 * p->made.len;
    /* A weight counts for more, unless its partner has the same elements. */
    EACH_SIDE (side)
        for (size_t i = 0; i < s[side].count; i++)
            cost += s[side].vertices[i].features[FEATURE_SAMPLE] ? OTHER_WEIGHT_COST : 0;
    VEC_EACH (i, &p->made) {
        const struct vertex *const a = &s[SIDE_A].vertices[p->made.at[i]];
        const struct vertex *const b = &s[SIDE_B].vertices[p->partner[SIDE_A][p->made.at[i]]];
        cost += a->features[FEATURE_ATTRIBUTES] != b->features[FEATURE_ATTRIBUTES];
        cost -= a->features[FEATURE_SAMPLE] && a->features[FEATURE_SAMPLE] == b->features[FEATURE_SAMPLE]
                    ? 2 * OTHER_WEIGHT_COST
                    : 0;
        cost += MAX(a->input_count, b->input_count) - MIN(a->input_count, b->input_count);
        /* A mismatched edge within a layer costs more than one between layers, since it is less likely. */
        for (size_t j = 0; j < MIN(a->input_count, b->input_count); j++)
            if (!links_agree(p, a->inputs[j], b->inputs[j]))
                cost +=
                    1U + (a->inputs[j].vertex != UNPAIRED && s[SIDE_A].vertices[a->inputs[j].vertex].scope == a->scope);
    }
    return cost;
}

static void sample_weights(struct skeleton *s, enum side side, struct tensor_source *source)
{
    for (struct vertex *v = s->vertices; v < s->vertices + s->count; v++) {
        uint8_t elements[SAMPLED_ELEMENTS * LARGEST_ELEMENT];
        struct tensor t;
        struct error err;
        if (!node_is_weight(v->node) || node_is_literal(v->node) ||
            !source->open(source, side, v->node->origin, &t, &err))
            continue;
        const size_t size = dtype_info(t.dtype)->size;
        const size_t count = MIN(t.count, SAMPLED_ELEMENTS);
        /* Zeros and ones, which is how many weights start, identify nothing. */
        if (size && count && tensor_read(&t, 0, count, elements, &err) &&
            memcmp(elements, elements + size, (count - 1) * size) != 0)
            v->features[FEATURE_SAMPLE] = hash_bytes(bytes_at(elements, count * size));
        for (size_t i = 0; i < v->consumer_count; i++)
            s->vertices[v->consumers[i].vertex].features[FEATURE_WEIGHTS] += v->features[FEATURE_SAMPLE];
    }
}

void match_skeletons(struct pairing *out, struct skeleton s[SIDES], struct tensor_source *source)
{
    EACH_SIDE (side)
        sample_weights(&s[side], side, source);
    *out = match_from(s, &starts[0]);
    uint64_t least = cost_of(s, out);
    for (size_t i = 1; least && i < COUNT_OF(starts); i++) {
        struct pairing other = match_from(s, &starts[i]);
        const uint64_t cost = cost_of(s, &other);
        /* Matching by name may cost one more difference and still win: removing a block from the middle rewires an
         * edge, which removing one from the end does not. */
        if (cost < least + (starts[i].key & NAME ? 2 : 0)) {
            pairing_free(out);
            *out = other;
            least = MIN(least, cost);
        } else {
            pairing_free(&other);
        }
    }
}
