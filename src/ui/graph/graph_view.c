#include "ui/graph/graph_view.h"

#include "ui/graph/explorer.h"

enum { SOURCES, NODES, DETAIL, PANES };
enum { SIDE_BY_SIDE = 110 };

static struct explorer *explorer_of(const struct view *v)
{
    return v->state;
}

static void arrange(struct view *v, struct area a)
{
    const bool wide = a.width >= SIDE_BY_SIDE;
    const int wanted = (int)MIN(explorer_of(v)->sources.len + 3, INT16_MAX);
    if (explorer_of(v)->graph)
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
    struct explorer *const e = explorer_of(v);
    if (action == ACT_BACK && explorer_back(e))
        return true;
    if (action == ACT_SEARCH || (action == ACT_BACK && v->focus == DETAIL)) {
        v->focus = NODES;
        return action == ACT_BACK || desk_search(e->desk, &e->search, action);
    }
    if (action == ACT_ENTER && v->focus < DETAIL && e->graph) {
        v->focus++;
    } else if (action == ACT_OVERVIEW && e->graph) {
        explorer_go(e, (struct place){0});
        v->focus = DETAIL;
    } else if (action == ACT_COPY && e->place.item.node) {
        explorer_copy(e, e->place.item);
    } else {
        return desk_search(e->desk, &e->search, action);
    }
    return true;
}

void graph_view_build(struct view *v, struct desk *desk)
{
    struct explorer *const e = xmalloc(sizeof *e);
    explorer_init(e, desk);
    *v = (struct view){.panes = {source_list_create(e), node_list_create(e), detail_pane_create(e)},
                       .count = PANES,
                       .focus = NODES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .state = e};
}
