#include "ui/graph/graph_view.h"

#include "ui/graph/graph_state.h"

enum { SOURCES, NODES, DETAIL, PANES };
enum { SIDE_BY_SIDE = 110 };

static struct graph_state *state_of(const struct view *v)
{
    return v->state;
}

static void arrange(struct view *v, struct area a)
{
    const bool wide = a.width >= SIDE_BY_SIDE;
    const int wanted = (int)MIN(state_of(v)->sources.len + 3, INT16_MAX);
    if (state_of(v)->graph)
        v->panes[DETAIL]->area =
            wide ? area_take_right(&a, a.width * 9 / 20) : area_take_bottom(&a, a.height * 11 / 20);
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
    if (action == ACT_BACK && graph_state_back(state))
        return true;
    if (action == ACT_SEARCH || (action == ACT_BACK && v->focus == DETAIL)) {
        v->focus = NODES;
        return action == ACT_BACK || ui_search(state->ui, &state->search, action);
    }
    if (action == ACT_ENTER && v->focus < DETAIL && state->graph) {
        v->focus++;
    } else if (action == ACT_OVERVIEW && state->graph) {
        graph_state_go(state, (struct place){0});
        v->focus = DETAIL;
    } else if (action == ACT_COPY && state->place.item.node) {
        graph_state_copy(state, state->place.item);
    } else {
        return ui_search(state->ui, &state->search, action);
    }
    return true;
}

void graph_view_build(struct view *v, struct ui_state *ui)
{
    struct graph_state *const state = xmalloc(sizeof *state);
    graph_state_init(state, ui);
    *v = (struct view){.panes = {source_list_create(state), node_list_create(state), detail_pane_create(state)},
                       .count = PANES,
                       .focus = NODES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .state = state};
}
