#include "ui/runs/runs_view.h"

#include "ui/runs/table.h"

enum { TABLE, CHART, PANES };
enum { TABLE_FRAME_ROWS = 4, LEAST_CHART_ROWS = 8, SHORT_SCREEN = 18 };

/* The chart has two fifths of the height, and whatever the table does not need. */
static void arrange(struct view *v, struct area a)
{
    const struct table *const t = (const struct table *)v->panes[TABLE];
    const int wanted = (int)CLAMP(t->rows.rows.len, 1, INT16_MAX) + TABLE_FRAME_ROWS;
    const bool keeps_room = a.height >= SHORT_SCREEN || v->focus == CHART;
    const int left = MAX(a.height - wanted, keeps_room ? a.height * 2 / 5 : 0);
    if (!v->panes[CHART]->absent && (left >= LEAST_CHART_ROWS || v->focus == CHART))
        v->panes[CHART]->area = area_take_bottom(&a, left);
    v->panes[TABLE]->area = a;
}

static bool act(struct view *v, enum action action)
{
    return chart_settings_act(v->panes[TABLE]->ui, action);
}

void runs_view_build(struct view *v, struct ui_state *ui)
{
    struct table *const t = table_create(ui);
    t->chart = chart_pane_create(ui, &t->subject);
    *v = (struct view){.panes = {&t->pane, t->chart}, .count = PANES, .main = -1, .arrange = arrange, .act = act};
}
