#include "ui/runs/runs_view.h"

#include "ui/console/console_pane.h"
#include "ui/panes/run_card.h"
#include "ui/runs/table.h"

enum { TABLE, CHART, EFFECTS, CONSOLE, PANES };
enum { TABLE_FRAME_ROWS = 4, LEAST_CHART_ROWS = 8, SHORT_SCREEN = 18, EFFECTS_WIDTH = 64 };

/* The chart has two fifths of the height, and whatever the table does not need. */
static void arrange(struct view *v, struct area a)
{
    const struct table *const t = (const struct table *)v->panes[TABLE];
    console_pane_place(v->panes[CONSOLE], &a, true);
    const int wanted = (int)CLAMP(t->rows.rows.len, 1, INT16_MAX) + TABLE_FRAME_ROWS;
    const bool keeps_room = a.height >= SHORT_SCREEN || v->focus != TABLE || t->settings->effects;
    const int left = MAX(a.height - wanted, keeps_room ? a.height * 2 / 5 : 0);
    const bool has_chart = !v->panes[CHART]->absent;
    const bool has_effects = !v->panes[EFFECTS]->absent;
    if ((has_chart || has_effects) && (left >= LEAST_CHART_ROWS || v->focus != TABLE || t->settings->effects)) {
        struct area below = area_take_bottom(&a, left);
        if (has_effects)
            v->panes[EFFECTS]->area = area_take_right(&below, has_chart ? EFFECTS_WIDTH : below.width);
        v->panes[CHART]->area = below;
    }
    v->panes[TABLE]->area = a;
}

static bool act(struct view *v, enum action action)
{
    struct ui_state *const ui = v->panes[TABLE]->ui;
    if (action == ACT_STYLE)
        ui->settings.table.effects = !ui->settings.table.effects;
    return action == ACT_STYLE || console_pane_act_on_view(v, CONSOLE, action) || chart_settings_act(ui, action) ||
           run_card_act(ui, action);
}

static bool refuses(const struct view *v, enum action action)
{
    const struct table *const t = (const struct table *)v->panes[TABLE];
    const struct ui_state *const ui = t->pane.ui;
    if (ui_lacks_subject(ui, action))
        return true;
    switch (action) {
    case ACT_STYLE:
        return !t->settings->effects && (t->rows.runs.len < 2 || !t->hparams.len || !t->metric.kind);
    case ACT_ALL_HPARAMS:
        return !ui->model->series_of_kind[KIND_HPARAMS];
    case ACT_TOP:
        return t->rows.rows.len <= TOP_ROWS;
    case ACT_SORT:
    case ACT_DIFF:
        return t->rows.runs.len < 2;
    case ACT_PAIR:
        return !ui->settings.plot.paired && !ui->runs.selected->relations.validation &&
               !ui->runs.selected->relations.training && t->settings->metrics.len < 2;
    default:
        return (action == ACT_FLIP || action == ACT_METRICS) && !ui->model->series_of_kind[KIND_SCALAR];
    }
}

void runs_view_build(struct view *v, struct ui_state *ui)
{
    struct table *const t = table_create(ui);
    struct pane *const chart = chart_pane_create(ui, &t->subject);
    *v = (struct view){.panes = {&t->pane, chart, effects_pane_create(t, chart), console_pane_create(ui, chart)},
                       .count = PANES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .refuses = refuses};
}
