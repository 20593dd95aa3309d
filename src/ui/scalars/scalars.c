#include "ui/scalars/scalars.h"

#include "ui/console/console_pane.h"
#include "ui/definer.h"
#include "ui/panes/run_card.h"
#include "ui/panes/run_tree.h"

enum { GRID = BROWSER_PANES, CONSOLE };

enum { WIDE_SCREEN = 100, NARROW_SCREEN = 60, SHORT_SCREEN = 14 };

/* Where columns are scarce the runs go beside the tags, so that the chart has the whole width. */
static void arrange_chart(struct view *v, struct area a)
{
    struct pane *const tags = v->panes[BROWSER_TAGS];
    if (a.width >= WIDE_SCREEN || a.width < NARROW_SCREEN || a.height < SHORT_SCREEN || v->focus == BROWSER_RUNS) {
        browser_arrange(v, a);
        return;
    }
    const bool several_runs = tags->ui->model->runs.len > 1;
    tags->area = area_take_top(&a, several_runs ? a.height / 3 : browser_tags_height(v, a));
    if (several_runs)
        run_tree_place(v->panes[BROWSER_RUNS], &tags->area, false);
    v->panes[BROWSER_BODY]->area = a;
}

static void show_grid(struct view *v, bool shown)
{
    v->panes[GRID]->absent = !shown;
    v->panes[BROWSER_TAGS]->absent = v->panes[BROWSER_BODY]->absent = shown;
    v->main = shown ? GRID : BROWSER_BODY;
    v->focus = shown ? GRID : BROWSER_TAGS;
    v->full = false;
    v->panes[GRID]->ui->settings.grid = shown;
}

static void arrange(struct view *v, struct area a)
{
    if (v->panes[GRID]->absent == v->panes[GRID]->ui->settings.grid) {
        /* The settings have been replaced. */
        show_grid(v, v->panes[GRID]->absent);
        v->panes[GRID]->ops->sync(v->panes[GRID]);
    }
    const struct model *const model = v->panes[GRID]->ui->model;
    console_pane_place(v->panes[CONSOLE], &a, model->series_of_kind[KIND_SCALAR] || model->runs.len > 1);
    if (v->panes[GRID]->absent) {
        arrange_chart(v, a);
        return;
    }
    /* The grid fills the terminal; the runs come out when Tab goes to them. */
    if (v->focus == BROWSER_RUNS)
        run_tree_place(v->panes[BROWSER_RUNS], &a, true);
    v->panes[GRID]->area = a;
}

static bool act_on_tag(struct view *v, enum action action)
{
    struct ui_state *const ui = v->panes[GRID]->ui;
    const struct series *const selected = ((const struct tag_list *)v->panes[BROWSER_TAGS])->selected;
    if (!selected)
        return false;
    if (action == ACT_DEFINE) {
        definer_ask(ui, selected->tag);
    } else if (action == ACT_X_TAG) {
        ui->settings.plot.x_tag = ui->settings.plot.x_tag == selected->tag ? NULL : selected->tag;
        if (ui->settings.plot.x_tag)
            ui_notify(ui, PLAIN, "Select a tag to see it against %s; x goes back to steps", selected->tag->text);
    } else if (action == ACT_MERGE) {
        ui->settings.merged = !ui->settings.merged;
        show_grid(v, false);
    } else if (action == ACT_TENSOR_CHART) {
        ui->tensor_wanted = selected->tag;
        ui->requested = ACT_VIEW_GRAPH;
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
    return console_pane_act_on_view(v, CONSOLE, action) || chart_settings_act(v->panes[GRID]->ui, action) ||
           run_card_act(v->panes[GRID]->ui, action) || act_on_tag(v, action) || browser_act(v, action);
}

void scalars_build(struct view *v, struct ui_state *ui)
{
    struct tag_list *const tags = tag_list_create(ui, KIND_SCALAR, KIND_SCALAR);
    struct chart_subject *const subject = xmalloc(sizeof *subject);
    *subject = (struct chart_subject){.tags = tags};
    browser_build(v, tags, chart_pane_create(ui, subject));
    v->panes[v->count++] = grid_pane_create(tags, v->panes[BROWSER_BODY]);
    v->panes[v->count++] = console_pane_create(ui, v->panes[BROWSER_BODY]);
    v->arrange = arrange;
    v->act = act;
    show_grid(v, false);
}
