#include "ui/graph/graph_view.h"

#include "ui/graph/graph_state.h"

enum { SOURCES, NODES, DETAIL, PANES };
enum { SIDE_BY_SIDE = 110 };

static struct graph_state *state_of(const struct view *v)
{
    return v->state;
}

/* Layers need more room than nodes, and their pages less. On a narrow screen a page grows when Tab goes to it. */
static struct area take_detail(const struct view *v, struct area *a)
{
    enum { FRAME_AND_HEADINGS = 4, SMALLEST_SHARE = 3 };
    const struct graph_state *const state = state_of(v);
    const bool shows_layers = graph_state_listing(state) == LISTING_LAYERS;
    if (a->width >= SIDE_BY_SIDE)
        return area_take_right(a, shows_layers ? a->width / 3 : a->width * 9 / 20);
    const int usual = a->height * 11 / 20;
    if (!shows_layers || v->focus == DETAIL)
        return area_take_bottom(a, usual);
    const int spare = a->height - (int)MIN(state->layered->layers->each.len, INT16_MAX) - FRAME_AND_HEADINGS;
    return area_take_bottom(a, CLAMP(spare, a->height / SMALLEST_SHARE, usual));
}

static void arrange(struct view *v, struct area a)
{
    const bool wide = a.width >= SIDE_BY_SIDE;
    const int wanted = (int)MIN(state_of(v)->sources.len + 3, INT16_MAX);
    if (state_of(v)->graph)
        v->panes[DETAIL]->area = take_detail(v, &a);
    /* On a narrow screen the list of graphs comes out only when Tab goes to it. */
    if (!v->panes[SOURCES]->absent && wide)
        v->panes[SOURCES]->area = area_take_top(&a, MIN(MAX(wanted, 5), a.height / 4));
    else if (v->focus == SOURCES)
        v->panes[SOURCES]->area = area_take_left(&a, a.width / 2);
    v->panes[NODES]->area = a;
}

static bool act(struct view *v, enum action action)
{
    struct graph_state *const state = state_of(v);
    if (action == ACT_BACK && graph_feeds_are_running(&state->feeds)) {
        ui_notify(state->ui, PLAIN, "Cancelled");
        return graph_feeds_stop(&state->feeds);
    }
    if (action == ACT_BACK && graph_state_back(state))
        return true;
    if (action == ACT_SEARCH || (action == ACT_BACK && v->focus == DETAIL)) {
        v->focus = NODES;
        return action == ACT_BACK || ui_search(state->ui, &state->search, action);
    }
    if (action == ACT_ENTER && v->focus < DETAIL && state->graph) {
        v->focus++;
    } else if (action == ACT_OVERVIEW && state->graph) {
        graph_state_go(state, (struct graph_place){0});
        v->focus = DETAIL;
    } else if (action == ACT_FEED) {
        graph_feeds_ask(state);
    } else if (action == ACT_NEXT_FINDING) {
        graph_feeds_go_to_nonfinite(state);
    } else if (action == ACT_DIFF) {
        graph_state_compare(state);
    } else if (action == ACT_COPY && state->place.item.node) {
        graph_state_copy(state, state->place.item);
    } else {
        return ui_search(state->ui, &state->search, action) || (action == ACT_BACK && graph_feeds_stop(&state->feeds));
    }
    return true;
}

static bool refuses(const struct view *v, enum action action)
{
    const struct graph_state *const state = state_of(v);
    const bool is_alone = state->sources.len < 2 && (!state->graph || graph_state_opening(state)->set.len < 2);
    switch (action) {
    case ACT_PREVIOUS_RUN:
    case ACT_DIFF:
        return is_alone;
    case ACT_FEED:
        return !state->graph || !state->layered || !graph_dialect(state->graph)->can_be_computed;
    case ACT_BACK:
        return !state->history.len && !state->search.text.len && v->focus != DETAIL;
    case ACT_ZOOM_OUT:
    case ACT_LEFT:
        return v->focus == NODES && (!state->layered || !state->layered->blocks.len);
    default:
        return !state->graph && v->focus != SOURCES;
    }
}

void graph_view_build(struct view *v, struct ui_state *ui)
{
    struct graph_state *const state = xmalloc(sizeof *state);
    graph_state_init(state, ui);
    *v = (struct view){.panes = {source_list_create(state), listing_create(state), detail_pane_create(state)},
                       .count = PANES,
                       .focus = NODES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .refuses = refuses,
                       .state = state};
}
