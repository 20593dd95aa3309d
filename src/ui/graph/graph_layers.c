/* The part of the Graph view's state that moves between layers and their ops. */
#include "ui/graph/graph_state.h"

enum listing graph_state_listing(const struct graph_state *state)
{
    const bool has_layers = state->layered && !state->query && !state->place.scope && !state->place.opened;
    return state->listing == LISTING_LAYERS && !has_layers ? LISTING_NODES : state->listing;
}

struct item layer_item(const struct node *n, const struct output *tensor)
{
    const struct node *const origin = n->origin;
    const uint32_t index = tensor ? tensor->index : 0;
    const bool is_tensor = origin && (tensor || !origin->def) && index < origin->output_count;
    return (struct item){origin, is_tensor ? &origin->outputs[index] : NULL};
}

static struct item main_op(const struct layer *layer)
{
    const struct node *const n = layer->output     ? layer->output->node
                                 : layer->op_count ? layer->ops[layer->op_count - 1]
                                                   : NULL;
    return n ? layer_item(n, NULL) : (struct item){0};
}

void graph_state_next_listing(struct graph_state *state)
{
    struct graph_place *const place = &state->place;
    const enum listing shown = graph_state_listing(state);
    state->listing = place->opened && !state->query ? LISTING_NODES
                     : shown == LISTING_SCOPES      ? LISTING_LAYERS
                                                    : shown + 1;
    *place = (struct graph_place){place->scope, place->layer ? main_op(place->layer) : place->item};
}

void graph_state_open_layer(struct graph_state *state, const struct layer *layer)
{
    graph_state_go(state, (struct graph_place){.item = main_op(layer), .opened = layer});
}

static bool holds(const struct layer *layer, const struct node *n)
{
    for (size_t i = 0; i < layer->op_count; i++)
        if (layer->ops[i]->origin == n)
            return true;
    for (size_t i = 0; i < layer->weight_count; i++)
        if (layer->weights[i]->origin == n)
            return true;
    return false;
}

/* A function that is called twice has its ops in two layers, so the current layer is tried first. */
const struct layer *graph_state_layer_of(const struct graph_state *state, const struct node *n)
{
    const struct layer *const current = state->place.layer ? state->place.layer : state->place.opened;
    if (current && holds(current, n))
        return current;
    for (size_t i = 0; state->layered && i < state->layered->layers->each.len; i++)
        if (holds(&state->layered->layers->each.at[i], n))
            return &state->layered->layers->each.at[i];
    return NULL;
}
