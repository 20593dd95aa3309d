#include "ui/scalars/scalars.h"

#include "ui/run_tree.h"

enum { GRID = BROWSER_PANES };

static void arrange(struct view *v, struct area a)
{
    if (v->panes[GRID]->absent) {
        browser_arrange(v, a);
        return;
    }
    /* The grid fills the terminal; the runs come out when Tab goes to them. */
    if (v->focus == BROWSER_RUNS)
        run_tree_place(v->panes[BROWSER_RUNS], &a, true);
    v->panes[GRID]->area = a;
}

static void show_grid(struct view *v, bool shown)
{
    v->panes[GRID]->absent = !shown;
    v->panes[BROWSER_TAGS]->absent = v->panes[BROWSER_BODY]->absent = shown;
    v->main = shown ? GRID : BROWSER_BODY;
    v->focus = shown ? GRID : BROWSER_TAGS;
    v->full = false;
}

static bool act(struct view *v, enum action action)
{
    const bool in_grid = !v->panes[GRID]->absent;
    if (action == ACT_GRID || (in_grid && (action == ACT_ENTER || action == ACT_BACK))) {
        show_grid(v, !in_grid);
        return true;
    }
    return chart_settings_act(v->panes[GRID]->desk, action) || browser_act(v, action);
}

void scalars_build(struct view *v, struct desk *desk)
{
    struct tag_list *const tags = tag_list_create(desk, KIND_SCALAR, KIND_SCALAR);
    browser_build(v, tags, chart_pane_create(tags));
    v->panes[v->count++] = grid_pane_create(tags);
    v->arrange = arrange;
    v->act = act;
    show_grid(v, false);
}
