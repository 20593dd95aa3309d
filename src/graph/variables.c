/* Which variables are saved and trained, and how many parameters the model has. */
#include "base/limits.h"
#include "graph/passes.h"
#include "graph/values.h"

/* The variable that the restored tensor, or a copy of it, is assigned to. */
static struct node *destination_of(const struct edge *e)
{
    if (e->to && node_has(e->to, OP_PASSES_ON) && e->to->consumer_count)
        e = e->to->consumers[0];
    const bool assigns = e->to && e->slot == 1 && node_has(e->to, OP_ASSIGNS);
    const struct output *const target = assigns ? node_input(e->to, 0) : NULL;
    struct node *const variable = target ? tensor_origin(target)->node : NULL;
    return variable && variable->is_variable ? variable : NULL;
}

/* The variable that one output of a restore op goes to, or NULL, and where in the checkpoint that output is from. */
static struct node *restored_by(const struct edge *e, struct saved_as *saved)
{
    const struct node *const restore = e->from;
    const struct tensor *const keys = node_input(restore, 1) ? node_constant(node_input(restore, 1)->node) : NULL;
    const struct tensor *const slices = node_input(restore, 2) ? node_constant(node_input(restore, 2)->node) : NULL;
    if (!keys || !keys->strings || !slices || !e->tensor || e->tensor->index >= keys->count)
        return NULL;
    *saved = (struct saved_as){tensor_string(keys, e->tensor->index), tensor_string(slices, e->tensor->index)};
    return saved->key.len <= LIMIT_NAME_BYTES ? destination_of(e) : NULL;
}

/* Names need not be unique nor match a checkpoint's keys, but the graph's own restore op is always right. A part of
 * a partitioned variable gets no key, since the checkpoint lists only the whole. */
static bool note_keys(const struct node *restore)
{
    bool any = false;
    for (size_t i = 0; i < restore->consumer_count; i++) {
        struct saved_as saved;
        struct node *const variable = restored_by(restore->consumers[i], &saved);
        if (!variable)
            continue;
        if (!saved.slice.len)
            variable->checkpoint_key = name_intern(saved.key);
        variable->is_saved = any = true;
    }
    return any;
}

/* A graph may have several savers, such as one that loads moving averages in place of the weights. */
static bool is_better_key(struct bytes key, const struct node *variable)
{
    return bytes_equal(key, name_bytes(variable->name));
}

bool variable_saved_as(const struct graph *g, const struct node *variable, struct saved_as *out)
{
    bool found = false;
    for (const struct body *body = g->bodies; variable->is_saved && body < g->bodies + g->body_count; body++) {
        for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
            for (size_t i = 0; node_has(n, OP_RESTORES) && i < n->consumer_count; i++) {
                struct saved_as saved;
                if (restored_by(n->consumers[i], &saved) != variable || (found && !is_better_key(saved.key, variable)))
                    continue;
                *out = saved;
                found = true;
            }
        }
    }
    return found;
}

/* Only TensorFlow's own concatenation, which has this scope, is sure to take every part, in order and on the right
 * axis. */
const struct node *node_first_partition(const struct node *n)
{
    if (!node_has(n, OP_CONCATENATES) || !strstr(n->name->text, "/ConcatPartitions/"))
        return NULL;
    for (size_t slot = 0; slot < 2; slot++) { /* the old op takes the axis first */
        const struct node *const part = node_input(n, slot) ? tensor_origin(node_input(n, slot))->node : NULL;
        if (part && part->is_variable && bytes_ends(name_bytes(part->name), FIRST_PARTITION))
            return part;
    }
    return NULL;
}

/* Whether an optimizer's op takes the variable first, as what it trains, or else later, as its own state. */
static bool is_applied(const struct node *variable, bool first)
{
    for (size_t i = 0; i < variable->consumer_count; i++) {
        const struct edge *const e = variable->consumers[i];
        if (e->to && !e->is_control && (e->slot == 0) == first && node_has(e->to, OP_APPLIES_UPDATE))
            return true;
    }
    return false;
}

static bool is_parameter(const struct node *variable, bool any_saved, bool has_own_list)
{
    if (node_constant(variable))
        return variable->def->holds_parameters;
    const char *const key = variable->checkpoint_key ? variable->checkpoint_key->text : "";
    const bool is_optimizer_state =
        is_applied(variable, false) || strstr(key, ".OPTIMIZER_SLOT/") || bytes_starts(bytes_of(key), "optimizer/");
    /* A Keras 3 export lists each weight again under this path. */
    const bool is_repeat = has_own_list && bytes_starts(bytes_of(key), "_all_variables/");
    const bool is_bookkeeping =
        !variable->is_trainable &&
        (variable->variable.shape.rank == 0 || dtype_info(variable->variable.dtype)->class == CLASS_STRING);
    return (variable->is_saved || !any_saved) && !is_optimizer_state && !is_repeat && !is_bookkeeping;
}

static void add_parameters(struct graph *g, struct node *n, struct shape shape)
{
    uint64_t count;
    const bool is_counted =
        shape_count(shape, &count) && !__builtin_mul_overflow(count, MAX(n->def->weights_in_element, 1), &count);
    n->parameters = is_counted ? MIN(count, INT64_MAX - g->parameters) : 0;
    g->parameters += n->parameters;
    g->trainable_parameters += n->is_trainable ? n->parameters : 0;
}

static void count_constants(struct graph *g)
{
    for (struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + g->bodies[0].node_count; n++) {
        const struct tensor *const t = node_constant(n);
        const bool is_index = t && (t->dtype == DTYPE_INT32 || t->dtype == DTYPE_INT64);
        if (t && !n->is_variable && t->shape.rank && dtype_is_real(t->dtype) && !is_index)
            add_parameters(g, n, t->shape);
    }
}

static void count_layers(struct graph *g)
{
    for (struct node *n = g->bodies[0].nodes; n < g->bodies[0].nodes + g->bodies[0].node_count; n++) {
        const struct layer_counts *const counts = n->def->counts;
        const bool is_known = counts && counts->parameters <= INT64_MAX - g->parameters;
        n->parameters = is_known ? counts->parameters : 0;
        g->parameters += n->parameters;
        g->trainable_parameters += is_known ? counts->trainable : 0;
        g->has_uncounted_layers = g->has_uncounted_layers || !is_known;
    }
}

void variables_survey(struct graph *g)
{
    struct node *const first = g->bodies[0].nodes;
    struct node *const end = first + g->bodies[0].node_count;
    bool any_saved = false;
    bool has_own_list = false;
    for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++)
        for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++)
            any_saved = (node_has(n, OP_RESTORES) && note_keys(n)) || any_saved;
    for (struct node *n = first; n < end; n++) {
        const bool listed =
            map_get(&g->def.trainable, map_key(n->name)) || map_get(&g->def.trainable, map_key(n->checkpoint_key));
        n->is_trainable = n->is_variable && (g->def.lists_trainable ? listed : is_applied(n, true));
        has_own_list = has_own_list || (n->checkpoint_key && bytes_starts(name_bytes(n->checkpoint_key), "variables/"));
    }
    for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++) {
        for (struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
            /* A function's variables are the top level's, unless it holds their values. */
            if (n->is_variable && (!body->name || node_constant(n)) && is_parameter(n, any_saved, has_own_list)) {
                add_parameters(g, n, n->variable.shape);
                g->variable_count++;
            }
        }
    }
    if (graph_dialect(g)->nodes_are_layers)
        count_layers(g);
    else if (!g->variable_count)
        count_constants(g);
}
