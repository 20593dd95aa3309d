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

static bool act_on_tag(struct view *v, enum action action)
{
    struct desk *const desk = v->panes[GRID]->desk;
    const struct series *const selected = ((const struct tag_list *)v->panes[BROWSER_TAGS])->selected;
    if (!selected)
        return false;
    if (action == ACT_X_TAG) {
        desk->plot.x_tag = desk->plot.x_tag == selected->tag ? NULL : selected->tag;
        if (desk->plot.x_tag)
            desk_notify(desk, PLAIN, "Select a tag to see it against %s; x goes back to steps", selected->tag->text);
    } else if (action == ACT_MERGE) {
        desk->merged = !desk->merged;
        show_grid(v, false);
    } else if (action == ACT_TENSOR_CHART) {
        desk->tensor_wanted = selected->tag;
        desk->requested = ACT_VIEW_GRAPH;
    } else {
        return false;
    }
    return true;
}

static bool act(struct view *v, enum action action)
{
    const bool in_grid = !v->panes[GRID]->absent;
    if (action == ACT_GRID || (in_grid && (action == ACT_ENTER || action == ACT_BACK))) {
        show_grid(v, !in_grid);
        return true;
    }
    return chart_settings_act(v->panes[GRID]->desk, action) || act_on_tag(v, action) || browser_act(v, action);
}

void scalars_build(struct view *v, struct desk *desk)
{
    struct tag_list *const tags = tag_list_create(desk, KIND_SCALAR, KIND_SCALAR);
    struct chart_subject *const subject = xmalloc(sizeof *subject);
    *subject = (struct chart_subject){.tags = tags};
    browser_build(v, tags, chart_pane_create(desk, subject));
    v->panes[v->count++] = grid_pane_create(tags);
    v->arrange = arrange;
    v->act = act;
    show_grid(v, false);
}
