/* Gathers ops into layers, by their scopes or else by their edges, so that no two layers need each other. */
#include "graph/layers/finder.h"

typedef VEC(struct group *) group_list;

struct grouper {
    struct finder *finder;
    uint64_t visit;
};

/* NULL if the input carries no data, or comes round a loop from an op that has no group yet. */
static struct group *group_at(const struct finder *f, const struct node *n, size_t slot)
{
    const struct node *const from = flow_data_source(f, n, slot);
    return from ? facts_of(f, from)->group : NULL;
}

/* Whether the node can join the group without making a cycle: none of its inputs may depend on the group through
 * another group. False if the search takes too long. */
static bool can_take(struct grouper *gr, struct group *g, const struct node *n)
{
    enum { MOST_VISITED = 256 };
    bool needs_others = false;
    for (size_t slot = 0; slot < n->input_count; slot++) {
        const struct group *const from = group_at(gr->finder, n, slot);
        needs_others = needs_others || (from && from != g);
    }
    struct group *found[MOST_VISITED] = {g};
    size_t count = needs_others;
    size_t edges = 0;
    gr->visit++;
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (j, &found[i]->users) {
            if (++edges == MOST_VISITED)
                return false;
            if (found[i]->users.at[j]->visit != gr->visit)
                (found[count++] = found[i]->users.at[j])->visit = gr->visit;
        }
    }
    for (size_t slot = 0; slot < n->input_count; slot++)
        if (group_at(gr->finder, n, slot) && group_at(gr->finder, n, slot)->visit == gr->visit)
            return false;
    return true;
}

/* The one group that all of the node's data comes from, or NULL. */
static struct group *sole_source(const struct finder *f, const struct node *n, bool *is_shared)
{
    struct group *found = NULL;
    *is_shared = false;
    for (size_t slot = 0; slot < n->input_count; slot++) {
        struct group *const from = group_at(f, n, slot);
        if (from && found && from != found)
            return NULL;
        found = from ? from : found;
        *is_shared = *is_shared || (from && facts_of(f, flow_source(n, slot))->data_uses > 1);
    }
    return found;
}

/* Where scopes do not decide, a bias or an activation joins the layer before it. */
static bool finishes(const struct group *g, enum role role, bool is_shared)
{
    if (g->is_input || (g->key && scope_is_layer(g->key) && !g->key->names_op))
        return false;
    if (g->role <= ROLE_REDUCES && role <= ROLE_REDUCES && g->inputs.len <= 1)
        return !g->users.len;
    return !is_shared && !g->is_activated && (role == ROLE_ARITHMETIC || role == ROLE_ACTIVATES);
}

static struct scope *key_of(const struct node_facts *facts)
{
    return scope_is_layer(facts->scope) ? facts->scope : facts->composite;
}

/* The group that the node belongs in, or NULL if it starts one. */
static struct group *choose(struct grouper *gr, const struct node *n)
{
    const struct finder *const f = gr->finder;
    const struct node_facts *const facts = facts_of(f, n);
    bool is_shared;
    struct group *const source = sole_source(f, n, &is_shared);
    struct scope *const key = key_of(facts);
    if (graph_dialect(f->graph)->nodes_are_layers)
        return node_has(n, OP_WRAPS_LAYERS) || node_has(n, OP_INPUT) ? source : NULL;
    if (source && facts->kind->role == ROLE_PASSES)
        return source;
    if (source && source->role == ROLE_PREPARES && !is_shared && !source->key && !key)
        return source;
    /* PyTorch gives every call of one module the same scope. */
    if (key && key->latest && (!node_has(n, OP_TORCH) || source == key->latest))
        return can_take(gr, key->latest, n) ? key->latest : NULL;
    return !key && source && finishes(source, facts->kind->role, is_shared) ? source : NULL;
}

static void link_inputs(struct grouper *gr, struct group *g, const struct node *n)
{
    enum { MOST_COMPARED = 32 };
    for (size_t slot = 0; slot < n->input_count; slot++) {
        struct group *const from = group_at(gr->finder, n, slot);
        bool is_known = !from || from == g;
        for (size_t i = g->inputs.len - MIN(g->inputs.len, MOST_COMPARED); i < g->inputs.len; i++)
            is_known = is_known || g->inputs.at[i] == from;
        if (!is_known) {
            VEC_PUSH(&g->inputs, from);
            VEC_PUSH(&from->users, g);
        }
    }
}

void groups_form(struct finder *f)
{
    struct grouper gr = {f};
    VEC_EACH (i, &f->order) {
        const struct node *const n = f->order.at[i];
        struct node_facts *const facts = facts_of(f, n);
        struct group *g = facts->is_input ? NULL : choose(&gr, n);
        if (!g) {
            g = ARENA_NEW(&f->scratch, struct group, 1);
            g->is_input = facts->is_input;
            g->key = g->is_input || graph_dialect(f->graph)->nodes_are_layers ? NULL : key_of(facts);
            if (g->key)
                g->key->latest = g;
            VEC_PUSH(&f->groups, g);
        }
        link_inputs(&gr, g, n);
        VEC_PUSH(&g->ops, n);
        g->role = MAX(g->role, facts->kind->role);
        g->is_activated = g->is_activated || facts->kind->role == ROLE_ACTIVATES;
        facts->group = g;
    }
}

static void enter(group_list *path, struct group *g, uint64_t visit)
{
    if (g->visit == visit)
        return;
    g->visit = visit;
    g->place = 0; /* counts its inputs while it is on the path */
    VEC_PUSH(path, g);
}

/* Appends each group after its inputs, starting from the last ones. */
static void list_after_inputs(const struct finder *f, uint64_t visit, group_list *out)
{
    group_list path = {0};
    VEC_EACH (i, &f->groups) {
        if (!f->groups.at[i]->users.len)
            enter(&path, f->groups.at[i], visit);
        while (path.len) {
            struct group *const g = VEC_LAST(&path);
            if (g->place < g->inputs.len) {
                enter(&path, g->inputs.at[g->place++], visit);
                continue;
            }
            g->place = (uint32_t)out->len;
            VEC_PUSH(out, g);
            path.len--;
        }
    }
    VEC_FREE(&path);
}

static int compare_deepest_first(const void *a, const void *b)
{
    const struct group *const x = *(const struct group *const *)a;
    const struct group *const y = *(const struct group *const *)b;
    return x->depth != y->depth ? ORDER(y->depth, x->depth) : ORDER(x->place, y->place);
}

/* The longest branch comes first, and each is finished before the next, so few lines are open at a time. */
void groups_order(struct finder *f)
{
    group_list order = {0};
    list_after_inputs(f, UINT64_MAX, &order);
    VEC_EACH (i, &order) {
        struct group *const g = order.at[i];
        VEC_SORT(&g->inputs, compare_deepest_first);
        g->depth = g->inputs.len ? g->inputs.at[0]->depth + 1 : 0;
    }
    order.len = 0;
    list_after_inputs(f, UINT64_MAX - 1, &order);
    VEC_EACH (i, &order)
        f->groups.at[i] = order.at[i];
    VEC_FREE(&order);
}
