#include "graph/compare/bodies.h"

#include "base/limits.h"
#include "graph/attr_text.h"
#include "graph/compare/attributes.h"
#include "graph/compare/matching.h"
#include "graph/compare/op_versions.h"

/* Which differences downstream can be explained by those at a node, or upstream of it. */
enum effect { MAY_RESHAPE = 1, MAY_RETYPE = 2, SHAPE_DIFFERS = 4 };

struct listing {
    struct graph_comparison *c;
    struct differences *out;
    struct body_pair bodies;
    struct skeleton s[SIDES];
    struct pairing pairing;
    uint8_t *effects; /* for each vertex of A */
};

/* A node of A and the node of B that it is matched with. */
struct node_pair {
    const struct vertex *v[SIDES];
    const struct node *n[SIDES];
    struct difference about;
    unsigned inherited; /* effects */
};

void comparison_queue(struct graph_comparison *c, struct body_pair pair)
{
    const uint64_t key = hash_mix(map_key(pair.body[SIDE_A]), map_key(pair.body[SIDE_B]));
    if (!pair.body[SIDE_A] || !pair.body[SIDE_B] || map_get(&c->queued, key))
        return;
    map_put(&c->queued, key, c);
    VEC_PUSH(&c->pending, pair);
}

bool comparison_stopped(const struct graph_comparison *c)
{
    return c->steps > LIMIT_COMPARISON_STEPS || differences_stopped(c->out);
}

/* What a node counts towards LIMIT_COMPARISON_STEPS, without its attributes. */
static uint64_t node_steps(const struct node *n)
{
    enum { STEPS_PER_NODE = 8, NAME_BYTES_PER_STEP = 32 };
    return (uint64_t)STEPS_PER_NODE + n->input_count + n->output_count + n->name->len / NAME_BYTES_PER_STEP;
}

static uint32_t top_level_depth(const struct listing *l, const struct vertex *v)
{
    return l->bodies.body[SIDE_A]->def ? l->bodies.depth : v->depth;
}

static uint64_t place_of(const struct listing *l, const struct vertex *v)
{
    return (uint64_t)top_level_depth(l, v) << 32 | v->depth;
}

/* An optimizer's slot variable is recognised by its consumers, which are all plumbing. */
static bool is_plumbing(const struct skeleton *s, const struct vertex *v)
{
    bool serves_plumbing = v->node->is_variable && v->consumer_count && !v->node->origin->parameters;
    for (size_t i = 0; serves_plumbing && i < v->consumer_count; i++)
        serves_plumbing = s->vertices[v->consumers[i].vertex].node->plumbing != PLUMBING_NONE;
    return serves_plumbing || (v->node->plumbing && v->node->plumbing != PLUMBING_CAPTURE);
}

static struct difference about_vertex(const struct listing *l, enum side side, const struct vertex *v)
{
    return (struct difference){.group = is_plumbing(&l->s[side], v) ? IN_PLUMBING : IN_MODEL,
                               .name = name_bytes(v->node->name),
                               .function = v->node->body->name,
                               .place = place_of(l, v)};
}

static struct bytes op_of(const struct node *n)
{
    return n->def ? name_bytes(n->op) : bytes_of("argument");
}

static void list_lone_vertex(struct listing *l, enum side side, const struct vertex *v)
{
    struct difference d = about_vertex(l, side, v);
    struct buffer text = {0};
    d.change = side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED;
    /* A literal, such as an axis, is added or removed only because its op is; an argument, because the caller
     * changed. */
    d.role = consequence_if(!v->node->def || (node_is_literal(v->node) && v->consumer_count));
    buffer_add(&text, op_of(v->node));
    if (node_is_weight(v->node)) {
        buffer_putc(&text, ' ');
        type_describe(&text, weight_type(v->node), "?");
    }
    d.was[side] = difference_text(l->out, buffer_bytes(&text));
    differences_add(l->out, d);
    buffer_free(&text);
}

static const struct attr *link_name(struct listing *l, enum side side, struct vertex_link link)
{
    if (link.vertex == UNPAIRED)
        return NULL;
    const struct node *const n = l->s[side].vertices[link.vertex].node;
    struct buffer text = {0};
    item_name(&text, (struct item){n, link.output && link.output < n->output_count ? &n->outputs[link.output] : NULL});
    const struct attr *const name = difference_text(l->out, buffer_bytes(&text));
    buffer_free(&text);
    return name;
}

static void add_rewiring(struct listing *l, struct difference d, const struct vertex_link links[SIDES])
{
    d.change = CHANGE_INPUT;
    EACH_SIDE (side)
        d.was[side] = link_name(l, side, links[side]);
    differences_add(l->out, d);
}

static const struct name *numbered(size_t number)
{
    char digits[NUMBER_TEXT_MAX];
    return name_intern(bytes_at(digits, number_format(number_u64(number), digits)));
}

static bool shapes_conflict(struct shape a, struct shape b)
{
    bool conflict = a.has_rank && b.has_rank && a.rank != b.rank;
    for (uint32_t i = 0; !conflict && i < MIN(a.rank, b.rank); i++)
        conflict = a.sizes[i] >= 0 && b.sizes[i] >= 0 && a.sizes[i] != b.sizes[i];
    return conflict;
}

/* For an input, a size that is dynamic differs from any number. What the size is called does not matter. */
static bool accept_other_shapes(struct shape a, struct shape b)
{
    bool differ = false;
    for (uint32_t i = 0; !differ && i < MIN(a.rank, b.rank); i++)
        differ = (a.sizes[i] < 0) != (b.sizes[i] < 0);
    return differ;
}

/* The effects that reach a node of A from its inputs. */
static unsigned inherited_by(const struct listing *l, const struct vertex *v)
{
    unsigned effects = l->bodies.body[SIDE_A]->def && !v->node->def ? MAY_RESHAPE | MAY_RETYPE : 0;
    for (size_t i = 0; i < v->input_count; i++)
        effects |= v->inputs[i].vertex == UNPAIRED ? 0U : l->effects[v->inputs[i].vertex];
    return effects;
}

static void compare_inputs(struct listing *l, struct node_pair *p)
{
    for (size_t i = 0; i < MAX(p->v[SIDE_A]->input_count, p->v[SIDE_B]->input_count); i++) {
        struct vertex_link links[SIDES];
        EACH_SIDE (side)
            links[side] = i < p->v[side]->input_count ? p->v[side]->inputs[i] : (struct vertex_link){UNPAIRED};
        if (links_agree(&l->pairing, links[SIDE_A], links[SIDE_B]))
            continue;
        struct difference d = p->about;
        d.field = numbered(i);
        /* Listed after any nodes that were inserted upstream of it. */
        d.place = MAX(d.place, place_of(l, p->v[SIDE_B]));
        add_rewiring(l, d, links);
        p->inherited |= MAY_RESHAPE;
    }
}

/* Whether some input went from the one type to the other. */
static bool input_was_retyped(const struct node_pair *p, enum dtype from, enum dtype to)
{
    enum { MOST_INPUTS = 16 };
    for (size_t i = 0; i < MOST_INPUTS; i++) {
        const struct output *const a = node_input(p->n[SIDE_A], i);
        const struct output *const b = node_input(p->n[SIDE_B], i);
        if (a && b && dtype_base(a->dtype) == from && dtype_base(b->dtype) == to)
            return true;
    }
    return false;
}

static void add_attribute(struct listing *l, const struct node_pair *p, const struct name *key,
                          const struct attr *const was[SIDES])
{
    const struct attr *const a = was[SIDE_A];
    const struct attr *const b = was[SIDE_B];
    const enum attr_kind kind = a && b && a->kind == b->kind ? (enum attr_kind)a->kind : ATTR_NONE;
    struct difference d = p->about;
    d.change = kind == ATTR_TYPE ? CHANGE_DTYPE : kind == ATTR_SHAPE ? CHANGE_SHAPE : CHANGE_ATTR;
    d.field = key;
    d.was[SIDE_A] = a;
    d.was[SIDE_B] = b;
    if (kind == ATTR_TYPE && !a->is_list && a->count && b->count)
        d.role = consequence_if(input_was_retyped(p, a->items->type, b->items->type));
    else if (kind == ATTR_TYPE || kind == ATTR_SHAPE)
        d.role = consequence_if(p->inherited != 0);
    else if (kind == ATTR_INT && a->count == 1 && b->count == 1) /* as when it counts the inputs */
        d.role = consequence_if(a->items->integer != b->items->integer &&
                                (uint64_t)a->items->integer - p->v[SIDE_A]->input_count ==
                                    (uint64_t)b->items->integer - p->v[SIDE_B]->input_count);
    differences_add(l->out, d);
}

/* A file may omit an attribute that is at its default, and the default may be recorded only in the other file. */
static const struct attr *attribute_of(const struct node_pair *p, enum side side, const struct name *key)
{
    const struct attr *const own = node_def_attr(p->n[side]->def, key->text);
    const struct op_def *const other = p->n[!side]->signature;
    return own || !other ? own : attr_find(other->defaults, key->text);
}

static void queue_functions(struct listing *l, const struct node_pair *p, const struct attr *const was[SIDES])
{
    for (size_t i = 0; was[SIDE_A]->kind == ATTR_FUNCTION && i < was[SIDE_A]->count; i++) {
        struct body_pair pair = {.depth = top_level_depth(l, p->v[SIDE_A])};
        EACH_SIDE (side)
            pair.body[side] = map_get(&l->c->flat[side]->bodies_by_name, map_key(was[side]->items[i].function));
        comparison_queue(l->c, pair);
    }
}

static uint64_t attr_steps(const struct attr *attr)
{
    enum { BYTES_PER_STEP = 256 };
    uint64_t steps = 1 + attr->count;
    for (size_t i = 0; i < attr->count; i++)
        steps += (attr->kind == ATTR_STRING || attr->kind == ATTR_VERBATIM ? attr->items[i].text.len
                  : attr->kind == ATTR_TENSOR                              ? attr->items[i].tensor->stored
                                                                           : 0) /
                 BYTES_PER_STEP;
    return steps;
}

static void compare_attributes(struct listing *l, const struct node_pair *p)
{
    EACH_SIDE (side) {
        const struct attrs attrs = p->n[side]->def->attrs;
        for (const struct attr *attr = attrs.at; attrs.len && attr < attrs.at + attrs.len; attr++) {
            const struct attr *was[SIDES];
            l->c->steps += attr_steps(attr);
            if (!attr_is_compared(attr) || strlen(attr->key->text) != attr->key->len ||
                (side == SIDE_B && attr_find(p->n[SIDE_A]->def->attrs, attr->key->text)))
                continue;
            was[side] = attr;
            was[!side] = attribute_of(p, !side, attr->key);
            if (was[!side] && attr_equal(was[SIDE_A], was[SIDE_B]))
                queue_functions(l, p, was);
            else if (was[!side] || attr->count)
                add_attribute(l, p, attr->key, was);
        }
    }
}

static void compare_versions(struct listing *l, const struct node_pair *p)
{
    if (!op_meaning_differs(p->n[SIDE_A], p->n[SIDE_B]))
        return;
    struct difference d = p->about;
    d.change = CHANGE_ATTR;
    d.field = name_of("opset");
    EACH_SIDE (side)
        d.was[side] = difference_item(l->out, ATTR_INT, (union attr_item){.integer = p->n[side]->def->op_version});
    differences_add(l->out, d);
}

static void add_flag(struct listing *l, struct difference d, const char *field, const bool flags[SIDES])
{
    d.change = CHANGE_ATTR;
    d.field = name_of(field);
    EACH_SIDE (side)
        d.was[side] = difference_item(l->out, ATTR_BOOL, (union attr_item){.integer = flags[side]});
    differences_add(l->out, d);
}

/* Whether both are texts that differ at most in their numbers, as the tags of summaries and the messages of checks do.
 */
static bool are_labels(const struct node_pair *p)
{
    const struct tensor *const a = node_constant(p->n[SIDE_A]);
    const struct tensor *const b = node_constant(p->n[SIDE_B]);
    const struct vertex *const v = p->v[SIDE_A];
    return a && b && a->strings && b->strings && a->count == 1 && b->count == 1 && v->node->consumer_count &&
           v->node->consumers[0]->to && node_has(v->node->consumers[0]->to, OP_FOR_SUMMARY) &&
           hash_stem(tensor_string(a, 0)) == hash_stem(tensor_string(b, 0));
}

/* Whether it is a shape that is given to an op whose data has itself changed shape. */
static bool is_adapted_shape(const struct listing *l, const struct vertex *v)
{
    const struct vertex *const to = v->consumer_count == 1 ? &l->s[SIDE_A].vertices[v->consumers->vertex] : NULL;
    if (!to || !node_is_literal(v->node) || !node_has(to->node, OP_REARRANGES) || !v->consumers->slot ||
        to->inputs->vertex == UNPAIRED)
        return false;
    return (l->effects[to->inputs->vertex] & SHAPE_DIFFERS) != 0;
}

static void compare_weights(struct listing *l, const struct node_pair *p)
{
    const struct node *const own[] = {p->n[SIDE_A]->origin, p->n[SIDE_B]->origin};
    struct difference d = p->about;
    if (own[SIDE_A]->is_variable && own[SIDE_B]->is_variable &&
        own[SIDE_A]->is_trainable != own[SIDE_B]->is_trainable && l->c->lists_trainable)
        add_flag(l, d, "trainable", (bool[]){own[SIDE_A]->is_trainable, own[SIDE_B]->is_trainable});
    if (!compare_types(l->out, d, (struct handle[]){weight_type(own[SIDE_A]), weight_type(own[SIDE_B])}) ||
        are_labels(p))
        return;
    /* Compare a function's weights only once, even if it is called twice or by two signatures. */
    const uint64_t key = hash_mix(map_key(own[SIDE_A]), map_key(own[SIDE_B]));
    if (map_get(&l->c->examined, key))
        return;
    map_put(&l->c->examined, key, l->c);
    d.group = node_is_literal(own[SIDE_A]) ? d.group : IN_WEIGHTS;
    compare_values(l->out, d, l->c->source, (const void *[]){own[SIDE_A], own[SIDE_B]});
}

/* Some formats record shapes but not the attributes that cause them. Then the first differing shape is reported. */
static unsigned compare_outputs(struct listing *l, const struct node_pair *p, bool is_explained)
{
    unsigned effects = 0;
    for (size_t i = 0; i < MIN(p->n[SIDE_A]->output_count, p->n[SIDE_B]->output_count); i++) {
        const struct output *const a = &p->n[SIDE_A]->outputs[i];
        const struct output *const b = &p->n[SIDE_B]->outputs[i];
        const bool reshaped = shapes_conflict(a->shape, b->shape) ||
                              (a->is_input && b->is_input && graph_dialect(l->c->flat[SIDE_A])->names_its_ports &&
                               accept_other_shapes(a->shape, b->shape));
        const bool retyped = a->dtype && b->dtype && dtype_base(a->dtype) != dtype_base(b->dtype);
        struct handle types[] = {{a->dtype, a->shape}, {b->dtype, b->shape}};
        effects |= (reshaped ? SHAPE_DIFFERS : 0U) | (retyped ? MAY_RETYPE : 0U);
        if (is_explained || p->inherited || (!reshaped && !retyped))
            continue;
        types[SIDE_B] = (struct handle){retyped ? b->dtype : a->dtype, reshaped ? b->shape : a->shape};
        struct difference d = p->about;
        d.field = numbered(i);
        compare_types(l->out, d, types);
    }
    return effects;
}

/* What the differences that were listed from `first` on can account for. */
static unsigned effects_since(const struct differences *out, size_t first)
{
    unsigned effects = 0;
    for (size_t i = first; i < out->list.len; i++) {
        const struct difference *const d = &out->list.at[i];
        if (d->group != IN_WEIGHTS)
            effects |= d->change == CHANGE_DTYPE   ? MAY_RETYPE
                       : d->change == CHANGE_SHAPE ? MAY_RESHAPE | SHAPE_DIFFERS
                                                   : MAY_RESHAPE;
    }
    return effects;
}

static void compare_partners(struct listing *l, uint32_t a, uint32_t b)
{
    struct node_pair p = {{&l->s[SIDE_A].vertices[a], &l->s[SIDE_B].vertices[b]}};
    const size_t first = l->out->list.len;
    EACH_SIDE (side)
        p.n[side] = p.v[side]->node;
    p.about = about_vertex(l, SIDE_A, p.v[SIDE_A]);
    p.about.name_in_b = name_bytes(p.n[SIDE_B]->name);
    p.inherited = inherited_by(l, p.v[SIDE_A]);
    l->out->nodes++;

    compare_inputs(l, &p);
    if (p.v[SIDE_A]->features[FEATURE_KIND] != p.v[SIDE_B]->features[FEATURE_KIND]) {
        struct difference d = p.about;
        d.change = CHANGE_OP;
        EACH_SIDE (side)
            d.was[side] = difference_text(l->out, op_of(p.n[side]));
        differences_add(l->out, d);
    } else if (node_is_weight(p.n[SIDE_A])) {
        compare_weights(l, &p);
    } else if (p.n[SIDE_A]->def) {
        compare_attributes(l, &p);
        compare_versions(l, &p);
        comparison_queue(l->c, (struct body_pair){{function_named_by(l->c->flat[SIDE_A], p.n[SIDE_A]),
                                                   function_named_by(l->c->flat[SIDE_B], p.n[SIDE_B])},
                                                  top_level_depth(l, p.v[SIDE_A])});
    }
    const unsigned own = effects_since(l->out, first);
    /* A shape difference is passed downstream only if something upstream may have reshaped the tensor, so that a second
     * cause is still reported. */
    const unsigned passed = p.inherited & MAY_RESHAPE ? p.inherited : p.inherited & ~(unsigned)SHAPE_DIFFERS;
    l->effects[a] =
        (uint8_t)(own | passed |
                  compare_outputs(l, &p, own || node_is_weight(p.n[SIDE_A]) || node_has(p.n[SIDE_A], OP_CALLS)));
}

struct moved_value {
    size_t difference;
    uint32_t vertex;
};

static void compare_vertices(struct listing *l)
{
    const struct skeleton *const a = &l->s[SIDE_A];
    VEC(struct moved_value) moved = {0};
    for (uint32_t i = 0; i < a->count && !comparison_stopped(l->c); i++) {
        const uint32_t at = a->order[i];
        const size_t first = l->out->list.len;
        if (l->pairing.partner[SIDE_A][at] == UNPAIRED)
            list_lone_vertex(l, SIDE_A, &a->vertices[at]);
        else
            compare_partners(l, at, l->pairing.partner[SIDE_A][at]);
        if (l->out->list.len > first && VEC_LAST(&l->out->list).change == CHANGE_VALUE)
            VEC_PUSH(&moved, (struct moved_value){l->out->list.len - 1, at});
    }
    VEC_EACH (i, &moved)
        l->out->list.at[moved.at[i].difference].role =
            consequence_if(is_adapted_shape(l, &a->vertices[moved.at[i].vertex]));
    VEC_FREE(&moved);
    for (uint32_t i = 0; i < l->s[SIDE_B].count && !comparison_stopped(l->c); i++)
        if (l->pairing.partner[SIDE_B][l->s[SIDE_B].order[i]] == UNPAIRED)
            list_lone_vertex(l, SIDE_B, &l->s[SIDE_B].vertices[l->s[SIDE_B].order[i]]);
}

static void pair_terminals(const struct listing *l, struct pairing *p)
{
    enum { BY_STEM, BY_SOURCE, BY_NAME, WAYS };
    offer_list offers = {0};
    pairing_init(p, l->s[SIDE_A].terminals.len, l->s[SIDE_B].terminals.len);
    for (int way = BY_STEM; way < WAYS; way++) {
        EACH_SIDE (side) {
            for (uint32_t i = 0; i < l->s[side].terminals.len; i++) {
                const struct terminal *const t = &l->s[side].terminals.at[i];
                const struct bytes name = t->name ? name_bytes(t->name) : bytes_of("");
                const uint32_t source = pairing_id(&l->pairing, side, t->source.vertex);
                const uint64_t key = way == BY_STEM   ? hash_stem(name)
                                     : way == BY_NAME ? hash_bytes(name)
                                                      : hash_mix(source, t->source.output);
                if (way != BY_SOURCE || source != UNPAIRED)
                    pairing_offer(p, &offers, (struct offer){hash_mix(key, t->is_output), i, side});
            }
        }
        pairing_settle(p, &offers, way == BY_STEM ? PAIR_EVEN : PAIR_ALL, NULL, NULL);
    }
    VEC_FREE(&offers);
}

static struct difference about_terminal(const struct listing *l, enum side side, const struct terminal *t)
{
    return (struct difference){.name = t->name ? name_bytes(t->name) : bytes_of("?"),
                               .function = l->bodies.body[side]->name,
                               .field = name_of(t->is_output ? "output" : "input"),
                               .place = (uint64_t)(l->bodies.body[side]->def ? l->bodies.depth : UINT32_MAX) << 32 |
                                        UINT32_MAX};
}

static void compare_terminal_pair(struct listing *l, const struct terminal *a, const struct terminal *b)
{
    struct difference d = about_terminal(l, SIDE_A, a);
    d.name_in_b = about_terminal(l, SIDE_B, b).name;
    if (!links_agree(&l->pairing, a->source, b->source))
        add_rewiring(l, d, (struct vertex_link[]){a->source, b->source});
    if (a->position && b->position && a->position != b->position &&
        l->s[SIDE_A].terminals.len == l->s[SIDE_B].terminals.len) {
        struct difference moved = d;
        moved.change = CHANGE_ATTR;
        moved.field = name_of("position");
        EACH_SIDE (side)
            moved.was[side] =
                difference_item(l->out, ATTR_INT, (union attr_item){.integer = (side == SIDE_A ? a : b)->position - 1});
        differences_add(l->out, moved);
    }
    if (!a->is_declared || !b->is_declared || hash_stem(d.name) == hash_stem(d.name_in_b))
        return;
    d.change = CHANGE_ATTR;
    d.field = name_of("key");
    d.was[SIDE_A] = difference_text(l->out, d.name);
    d.was[SIDE_B] = difference_text(l->out, d.name_in_b);
    differences_add(l->out, d);
}

static void compare_terminals(struct listing *l)
{
    const bool both_declare = graph_declares_ports(l->c->flat[SIDE_A]) && graph_declares_ports(l->c->flat[SIDE_B]);
    struct pairing p;
    pair_terminals(l, &p);
    EACH_SIDE (side) {
        VEC_EACH (i, &l->s[side].terminals) {
            const struct terminal *const t = &l->s[side].terminals.at[i];
            if (p.partner[side][i] != UNPAIRED && side == SIDE_A) {
                compare_terminal_pair(l, t, &l->s[SIDE_B].terminals.at[p.partner[side][i]]);
            } else if (p.partner[side][i] == UNPAIRED && (both_declare || l->bodies.body[side]->def)) {
                struct difference d = about_terminal(l, side, t);
                d.change = side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED;
                d.role = consequence_if(!t->is_declared);
                d.was[side] = link_name(l, side, t->source);
                differences_add(l->out, d);
            }
        }
    }
    pairing_free(&p);
}

void compare_bodies(struct graph_comparison *c, struct body_pair pair)
{
    struct listing l = {c, c->out, pair};
    EACH_SIDE (side) {
        skeleton_build(&l.s[side], c->flat[side], pair.body[side]);
        c->steps += l.s[side].terminals.len;
        for (size_t i = 0; i < pair.body[side]->node_count; i++)
            c->steps += node_steps(&pair.body[side]->nodes[i]);
    }
    match_skeletons(&l.pairing, l.s, c->source);
    l.effects = xcalloc(l.s[SIDE_A].count + 1, 1);
    compare_vertices(&l);
    compare_terminals(&l);
    free(l.effects);
    pairing_free(&l.pairing);
    EACH_SIDE (side)
        skeleton_free(&l.s[side]);
}
