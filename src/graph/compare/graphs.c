/* Which parts of two graphs are compared with which: signatures, and then the functions that they use. */
#include "base/limits.h"
#include "graph/compare/attributes.h"
#include "graph/compare/bodies.h"
#include "graph/compare/skeleton.h"
#include "graph/inline.h"

static bool is_unused_function(const struct body *body)
{
    return body->def && !body->callers.len;
}

/* A SavedModel without signatures keeps all that it computes in functions that nothing calls. */
static void queue_unused_functions(struct graph_comparison *c, const struct graph *const graphs[SIDES])
{
    struct pairing p;
    offer_list offers = {0};
    pairing_init(&p, graphs[SIDE_A]->body_count, graphs[SIDE_B]->body_count);
    EACH_SIDE (side)
        for (uint32_t i = 0; i < graphs[side]->body_count; i++)
            if (is_unused_function(&graphs[side]->bodies[i]))
                VEC_PUSH(&offers, (struct offer){hash_stem(name_bytes(graphs[side]->bodies[i].name)), i, side});
    pairing_settle(&p, &offers, PAIR_ALL, NULL, NULL);
    EACH_SIDE (side) {
        c->flat[side] = graphs[side];
        for (uint32_t i = 0; i < graphs[side]->body_count; i++) {
            const struct body *const body = &graphs[side]->bodies[i];
            if (p.partner[side][i] != UNPAIRED && side == SIDE_A)
                comparison_queue(c,
                                 (struct body_pair){{body, &graphs[SIDE_B]->bodies[p.partner[side][i]]}, UINT32_MAX});
            else if (p.partner[side][i] == UNPAIRED && is_unused_function(body))
                differences_add(c->out, (struct difference){side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED, IN_PLUMBING,
                                                            name_bytes(body->name), .field = name_of("function")});
        }
    }
    VEC_FREE(&offers);
    pairing_free(&p);
}

static void compare_pending(struct graph_comparison *c)
{
    for (size_t i = 0; i < c->pending.len && !comparison_stopped(c); i++)
        compare_bodies(c, c->pending.at[i]);
    c->pending.len = 0;
    map_free(&c->queued);
}

static uint64_t difference_hash(const struct difference *d)
{
    uint64_t hash = hash_mix(hash_mix(d->change, hash_bytes(d->name)), map_key(d->field));
    EACH_SIDE (side)
        hash = hash_mix(hash, d->was[side] ? attr_hash(d->was[side]) : 0);
    return hash;
}

/* Signatures share most of a model. Drops, from `first` on, what an earlier one has shown. */
static void drop_repeats(struct differences *out, size_t first, struct map *shown)
{
    size_t kept = first;
    for (size_t i = first; i < out->list.len; i++)
        if (out->list.at[i].change == CHANGE_VALUE || !map_get(shown, difference_hash(&out->list.at[i])))
            out->list.at[kept++] = out->list.at[i];
    out->list.len = kept;
    for (size_t i = first; i < kept; i++)
        map_put(shown, difference_hash(&out->list.at[i]), out);
}

static void compare_signature(struct graph_comparison *c, const struct graph *const graphs[SIDES],
                              const struct name *const signatures[SIDES], struct map *shown)
{
    struct graph *flat[SIDES];
    const size_t first = c->out->list.len;
    const size_t nodes = c->out->nodes;
    EACH_SIDE (side) {
        c->flat[side] = flat[side] = graph_inline(graphs[side], signatures[side]);
        c->steps += graphs[side]->node_count + graphs[side]->ports.len + flat[side]->node_count;
        if (flat[side]->def.warning.text[0])
            differences_gap(c->out, flat[side]->def.warning.text);
    }
    comparison_queue(c, (struct body_pair){{flat[SIDE_A]->bodies, flat[SIDE_B]->bodies}});
    compare_pending(c);
    drop_repeats(c->out, first, shown);
    c->out->nodes = MAX(nodes, c->out->nodes - nodes);
    EACH_SIDE (side) {
        if (c->out->list.len > first)
            VEC_PUSH(&c->out->borrowed_from, flat[side]);
        else
            graph_free(flat[side]);
    }
}

/* All but the main one, which may be NULL, and those that are for the loader. */
static void list_signatures(const struct graph *g, const struct name *main, name_list *out, struct map *has)
{
    VEC_EACH (i, &g->ports) {
        const struct name *const signature = g->ports.at[i].def.signature;
        if (!signature || signature == main || bytes_starts(name_bytes(signature), "__") ||
            map_get(has, map_key(signature)))
            continue;
        VEC_PUSH(out, signature);
        map_put_const(has, map_key(signature), signature);
    }
}

static bool has_signature(const struct graph *g, const struct name *signature)
{
    VEC_EACH (i, &g->ports)
        if (g->ports.at[i].def.signature == signature)
            return true;
    return false;
}

static void compare_signatures(struct graph_comparison *c, const struct graph *const graphs[SIDES])
{
    const struct name *main[] = {graph_main_signature(graphs[SIDE_A]), graph_main_signature(graphs[SIDE_B])};
    name_list others[SIDES] = {0};
    struct map has[SIDES] = {0};
    struct map shown = {0};
    const bool both_have_some = main[SIDE_A] && main[SIDE_B];
    EACH_SIDE (side)
        if (both_have_some && has_signature(graphs[!side], main[side]))
            main[!side] = main[side];
    compare_signature(c, graphs, main, &shown);
    if (both_have_some && main[SIDE_A] != main[SIDE_B])
        differences_note(c->out, "compared the signature %s with %s", main[SIDE_A]->text, main[SIDE_B]->text);
    /* Main signatures that differ in name are listed too, as one removed and one added. */
    for (enum side side = SIDE_A; both_have_some && side < SIDES; side++)
        list_signatures(graphs[side], main[SIDE_A] == main[SIDE_B] ? main[side] : NULL, &others[side], &has[side]);
    EACH_SIDE (side) {
        for (size_t i = 0; i < others[side].len && !comparison_stopped(c); i++) {
            const struct name *const signature = others[side].at[i];
            if (!map_get(&has[!side], map_key(signature)))
                differences_add(c->out, (struct difference){side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED, IN_MODEL,
                                                            name_bytes(signature), .field = name_of("signature")});
            else if (side == SIDE_A)
                compare_signature(c, graphs, (const struct name *[]){signature, signature}, &shown);
        }
    }
    if (both_have_some)
        compare_tables(c->out, graphs, c->source);
    if (!main[SIDE_A] && !main[SIDE_B]) {
        queue_unused_functions(c, graphs);
        compare_pending(c);
    }
    EACH_SIDE (side) {
        VEC_FREE(&others[side]);
        map_free(&has[side]);
    }
    map_free(&shown);
}

static bool alters_structure(const struct difference *d)
{
    if (d->change == CHANGE_VALUE)
        return d->group != IN_WEIGHTS && d->was[SIDE_A] && d->was[SIDE_A]->kind == ATTR_INT && d->was[SIDE_A]->is_list;
    return d->change != CHANGE_ATTR;
}

/* Gradients, optimizer slots and initializers are derived from the model, so when its structure changes, their changes
 * are marked as consequences. */
static void discount_plumbing(struct differences *out)
{
    bool model_changed = false;
    VEC_EACH (i, &out->list)
        model_changed = model_changed || (out->list.at[i].group == IN_MODEL && alters_structure(&out->list.at[i]));
    for (struct difference *d = out->list.at; model_changed && d < out->list.at + out->list.len; d++)
        if (d->group == IN_PLUMBING && alters_structure(d))
            d->role = DIFFERENCE_CONSEQUENCE;
}

void compare_graphs(struct differences *out, const struct graph *const graphs[SIDES], struct tensor_source *source)
{
    struct graph_comparison c = {
        out, source, .lists_trainable = graphs[SIDE_A]->def.lists_trainable && graphs[SIDE_B]->def.lists_trainable};
    if (graphs[SIDE_A]->def.dialect != graphs[SIDE_B]->def.dialect)
        differences_note(
            out, "the two formats have ops and layouts of their own, so the same layer can show as removed and added");
    compare_signatures(&c, graphs);
    if (c.steps > LIMIT_COMPARISON_STEPS)
        differences_gap(out, "the rest of the graphs, which are too large");
    discount_plumbing(out);
    VEC_FREE(&c.pending);
    map_free(&c.examined);
}
