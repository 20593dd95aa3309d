/* The Graph view's main pane, which delegates to the list of layers or to the list of nodes. */
#include "ui/graph/graph_state.h"

struct listing_pane {
    struct pane pane;
    struct pane_ops ops; /* with the hints of the one that is shown */
    struct graph_state *state;
    struct pane *layers, *nodes, *shown;
};

static struct pane *shown(struct pane *p)
{
    struct pane *const inner = ((struct listing_pane *)p)->shown;
    inner->area = p->area;
    inner->focused = p->focused;
    return inner;
}

static void sync(struct pane *p)
{
    struct listing_pane *const l = (struct listing_pane *)p;
    l->shown = graph_state_listing(l->state) == LISTING_LAYERS ? l->layers : l->nodes;
    l->ops.hints = l->shown->ops->hints;
    shown(p)->ops->sync(l->shown);
}

static void draw(struct pane *p)
{
    struct pane *const inner = shown(p);
    inner->ops->draw(inner);
}

static bool act(struct pane *p, enum action action)
{
    struct pane *const inner = shown(p);
    if (action != ACT_STYLE)
        return inner->ops->act(inner, action);
    graph_state_next_listing(((struct listing_pane *)p)->state);
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct pane *const inner = shown(p);
    inner->ops->point(inner, pointer);
}

struct pane *listing_create(struct graph_state *state)
{
    struct listing_pane *const l = xmalloc(sizeof *l);
    *l = (struct listing_pane){
        {&l->ops, state->ui}, {sync, draw, act, point}, state, layer_list_create(state), node_list_create(state)};
    l->shown = l->nodes;
    return &l->pane;
}
