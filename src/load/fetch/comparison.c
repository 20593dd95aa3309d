#include "load/fetch/comparison.h"

#include "base/limits.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/value_lookup.h"

enum checkpoint_state { CHECKPOINT_UNSOUGHT, CHECKPOINT_OPEN, CHECKPOINT_ABSENT };

struct reading {
    struct tensor_source source;
    struct differences *out;
    const struct compared_model *models; /* NULL for checkpoints */
    const struct weights *weights[SIDES];
    struct weights beside[SIDES]; /* the models' */
    enum checkpoint_state states[SIDES];
    struct value values[SIDES];
    uint64_t search_steps;
};

static struct value *fresh_value(struct reading *r, enum side side)
{
    value_free(&r->values[side]);
    r->values[side] = (struct value){0};
    return &r->values[side];
}

static bool hand_over(const struct value *v, struct tensor *out, struct error *err)
{
    *out = v->tensor;
    if (v->source == VALUE_NONE)
        *err = v->obstacle;
    return v->source != VALUE_NONE;
}

static bool verify(struct tensor_source *source, enum side side, struct error *err)
{
    struct reading *const r = (struct reading *)source;
    value_verify(&r->values[side], r->out->cancelled);
    return hand_over(&r->values[side], &(struct tensor){0}, err);
}

static bool open_entry(struct tensor_source *source, enum side side, const void *entry, struct tensor *out,
                       struct error *err)
{
    struct reading *const r = (struct reading *)source;
    value_find_in_checkpoint(fresh_value(r, side), r->weights[side], entry);
    return hand_over(&r->values[side], out, err);
}

/* A graph with no checkpoint at all is still compared, with a note. */
static bool has_checkpoint(struct reading *r, enum side side)
{
    const struct compared_model *const m = &r->models[side];
    if (r->states[side] != CHECKPOINT_UNSOUGHT)
        return r->states[side] == CHECKPOINT_OPEN;
    struct error err;
    char *index = checkpoint_locate(m->file->text, &err);
    index = index || !m->elsewhere ? index : checkpoint_locate(m->elsewhere->text, &err);
    if (err.text[0])
        differences_note(r->out, "%s", err.text);
    r->states[side] = index && checkpoint_open(&r->beside[side], index, &err) ? CHECKPOINT_OPEN : CHECKPOINT_ABSENT;
    if (!index)
        differences_note(r->out, "no checkpoint beside %s, so the values of its variables are not compared",
                         m->file->text);
    else if (err.text[0])
        differences_gap(r->out, err.text);
    free(index);
    return r->states[side] == CHECKPOINT_OPEN;
}

static bool open_node(struct tensor_source *source, enum side side, const void *node, struct tensor *out,
                      struct error *err)
{
    struct reading *const r = (struct reading *)source;
    const struct compared_model *const m = &r->models[side];
    const struct node *const n = node;
    struct value *const v = fresh_value(r, side);
    if (node_constant(n)) {
        value_take_constant(v, node_constant(n), m->file);
        return hand_over(v, out, err);
    }
    if (!has_checkpoint(r, side))
        return false;
    if (r->search_steps > LIMIT_WEIGHT_SEARCH_STEPS)
        return FAIL(err, "too many variables have to be searched for");
    r->search_steps += value_find_variable(v, m->graph, &r->beside[side], n);
    /* The graph's own saver leaves some out, such as the counters of a metric. */
    const bool is_never_saved = !n->is_saved && !v->entry && !n->parameters;
    return !is_never_saved && hand_over(v, out, err);
}

static void finish(struct reading *r)
{
    EACH_SIDE (side) {
        value_free(&r->values[side]);
        weights_free(&r->beside[side]);
    }
}

void compare_models(struct differences *out, const struct compared_model models[SIDES])
{
    struct reading r = {{open_node, verify}, out, models};
    EACH_SIDE (side)
        if (models[side].graph->def.unread)
            differences_note(out, "%s: %s", models[side].file->text, models[side].graph->def.unread);
    compare_graphs(out, (const struct graph *[]){models[SIDE_A].graph, models[SIDE_B].graph}, &r.source);
    finish(&r);
}

void compare_checkpoints(struct differences *out, const struct weights *const weights[SIDES])
{
    struct reading r = {{open_entry, verify}, out, .weights = {weights[SIDE_A], weights[SIDE_B]}};
    weight_list lists[SIDES] = {0};
    EACH_SIDE (side) {
        VEC_EACH (i, &weights[side]->entries) {
            const struct weights_entry *const e = &weights[side]->entries.at[i];
            if (!e->is_metadata)
                VEC_PUSH(&lists[side],
                         (struct listed_weight){
                             e->path, e->name, {e->dtype, e->shape}, e->has_checksum ? e->checksum : 0, e, e->key});
        }
    }
    compare_weight_lists(out, lists, &r.source);
    EACH_SIDE (side)
        VEC_FREE(&lists[side]);
    finish(&r);
}
