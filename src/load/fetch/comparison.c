#include "load/fetch/comparison.h"

#include "base/limits.h"
#include "format/tfgraph/tfgraph_detect.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/model_assets.h"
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

static char *locate_beside(const struct compared_model *m, struct error *note)
{
    char *const index = checkpoint_locate(m->file->text, note);
    return index || !m->elsewhere ? index : checkpoint_locate(m->elsewhere->text, note);
}

static bool has_own_checkpoint(const struct compared_model *m)
{
    char *const index = locate_beside(m, &(struct error){0});
    const bool has_one = index != NULL;
    free(index);
    return has_one;
}

/* Two graphs with no checkpoint at all are still the same, with a note. */
static void note_absence(struct reading *r, enum side side)
{
    const bool is_far = r->models[side].host;
    r->out->gaps += is_far || has_own_checkpoint(&r->models[!side]);
    differences_note(r->out, "%s %s, so the values of its variables are not compared",
                     is_far ? "checkpoints are not read on the host of" : "no checkpoint beside",
                     r->models[side].file->text);
}

static bool has_checkpoint(struct reading *r, enum side side)
{
    if (r->states[side] != CHECKPOINT_UNSOUGHT)
        return r->states[side] == CHECKPOINT_OPEN;
    struct error err;
    char *const index = locate_beside(&r->models[side], &err);
    if (err.text[0])
        differences_note(r->out, "%s", err.text);
    r->states[side] = index && checkpoint_open(&r->beside[side], index, &err) ? CHECKPOINT_OPEN : CHECKPOINT_ABSENT;
    if (!index)
        note_absence(r, side);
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

static bool is_any(const struct weights_entry *e)
{
    return e->role != AS_METADATA;
}

/* A table that can change, such as a vocabulary that was learned, is saved with the variables but is none. */
static bool is_of_table(const struct weights_entry *e)
{
    return bytes_ends(e->key, "-keys") || bytes_ends(e->key, "-values");
}

static void compare_entries(struct differences *out, const struct weights *const weights[SIDES],
                            bool (*is_wanted)(const struct weights_entry *))
{
    struct reading r = {{open_entry, verify}, out, .weights = {weights[SIDE_A], weights[SIDE_B]}};
    weight_list lists[SIDES] = {0};
    EACH_SIDE (side) {
        VEC_EACH (i, &weights[side]->entries) {
            const struct weights_entry *const e = &weights[side]->entries.at[i];
            if (is_wanted(e))
                VEC_PUSH(&lists[side], (struct listed_weight){e->path,
                                                              e->name,
                                                              {e->dtype, e->shape},
                                                              e->has_checksum ? e->checksum : 0,
                                                              e,
                                                              e->key,
                                                              e->role,
                                                              e->tied_to ? e->tied_to : e});
        }
    }
    compare_weight_lists(out, lists, &r.source);
    EACH_SIDE (side)
        VEC_FREE(&lists[side]);
    finish(&r);
}

static void compare_weights(struct differences *out, const struct weights *const weights[SIDES])
{
    compare_entries(out, weights, is_any);
    compare_texts(out, (const model_texts *[]){&weights[SIDE_A]->texts, &weights[SIDE_B]->texts}, 0);
}

static void compare_assets(struct differences *out, const struct compared_model models[SIDES])
{
    struct arena arena = {0};
    model_texts assets[SIDES] = {0};
    struct error err;
    bool are_read = true;
    EACH_SIDE (side)
        are_read = are_read && model_assets_read(models[side].file->text, &assets[side], &arena, &err);
    if (are_read)
        compare_texts(out, (const model_texts *[]){&assets[SIDE_A], &assets[SIDE_B]}, 1U << TEXT_ASSET);
    else
        differences_gap(out, err.text);
    EACH_SIDE (side)
        VEC_FREE(&assets[side]);
    arena_free(&arena);
}

/* What the graphs' nodes do not stand for. */
static void compare_beside(struct reading *r)
{
    const struct weights *const weights[] = {&r->beside[SIDE_A], &r->beside[SIDE_B]};
    const bool are_apart[] = {r->models[SIDE_A].graph->def.has_weights_apart,
                              r->models[SIDE_B].graph->def.has_weights_apart};
    const bool are_saved_models = tfgraph_is_saved_model_path(r->models[SIDE_A].file->text) &&
                                  tfgraph_is_saved_model_path(r->models[SIDE_B].file->text);
    const size_t first = r->out->list.len;
    if (are_apart[SIDE_A] != are_apart[SIDE_B])
        differences_gap(r->out, "the weights, since only one of the two is a file of Keras's");
    else if (are_apart[SIDE_A] && has_checkpoint(r, SIDE_A) && has_checkpoint(r, SIDE_B))
        compare_weights(r->out, weights);
    /* A layer that is new, or has another size, brings its weights with it. */
    for (size_t i = first; first && i < r->out->list.len; i++) {
        struct difference *const d = &r->out->list.at[i];
        d->role = d->change != CHANGE_VALUE && !d->role ? DIFFERENCE_CONSEQUENCE : d->role;
    }
    if (are_saved_models && has_own_checkpoint(&r->models[SIDE_A]) && has_own_checkpoint(&r->models[SIDE_B]) &&
        has_checkpoint(r, SIDE_A) && has_checkpoint(r, SIDE_B))
        compare_entries(r->out, weights, is_of_table);
    if (are_saved_models)
        compare_assets(r->out, r->models);
    /* The checkpoints are about to be freed. */
    for (size_t i = first; i < r->out->list.len; i++) {
        struct difference *const d = &r->out->list.at[i];
        struct bytes *const borrowed[] = {&d->name, &d->name_in_b, &d->keys[SIDE_A], &d->keys[SIDE_B]};
        for (size_t j = 0; j < COUNT_OF(borrowed); j++)
            *borrowed[j] = arena_copy(&r->out->arena, *borrowed[j]);
    }
}

void compare_models(struct differences *out, const struct compared_model models[SIDES])
{
    struct reading r = {{open_node, verify}, out, models};
    compare_graphs(out, (const struct graph *[]){models[SIDE_A].graph, models[SIDE_B].graph}, &r.source);
    compare_beside(&r);
    finish(&r);
    differences_sort(out);
}

void compare_checkpoints(struct differences *out, const struct weights *const weights[SIDES])
{
    compare_weights(out, weights);
    differences_sort(out);
}
