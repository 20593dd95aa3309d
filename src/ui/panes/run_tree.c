#include "ui/panes/run_tree.h"

#include "ui/panes/run_card.h"
#include "ui/panes/run_rows.h"
#include "ui/panes/run_summary.h"
#include "ui/widget/tree.h"

enum { LEAST_WIDTH = 22, SUMMARY_WIDTH = 32, NARROW_SCREEN = 60, FRAME = 4, LEAST_SUMMARY_ROWS = 3 };

struct run_tree {
    struct pane pane;
    struct run_rows rows;
    struct list list;
    struct run_summary summary;
    int wanted_width; /* without the steps */
    size_t measured_rows;
    const struct name *folder;     /* the folder under the cursor, if it is on one */
    const struct name *stands_for; /* the run that was selected when the cursor went there */
    const struct name *opened_on;  /* the run that was selected when loading ended */
    bool is_in_use;
};

/* A folder may have a row in each part of the tree. */
static size_t row_of_selection(const struct run_tree *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    const struct outline *const o = &t->rows.outline;
    const size_t own = outline_row_of(o, run_rows_item(&t->rows, runs->selected));
    if (!t->folder || t->stands_for != runs->settings->wanted)
        return own;
    size_t row = own;
    while (o->rows.at[row].path != t->folder && o->rows.at[row].depth)
        row = outline_parent(o, row);
    return o->rows.at[row].path == t->folder ? row : own;
}

static void sync(struct pane *p)
{
    struct run_tree *const t = (struct run_tree *)p;
    run_rows_sync(&t->rows);
    list_resize(&t->list, t->rows.outline.rows.len);
    /* The words for a state come and go, and the chart should not move with them. */
    const int width = FRAME + run_rows_width(&t->rows);
    t->wanted_width = t->measured_rows == t->list.count ? MAX(t->wanted_width, width) : width;
    t->measured_rows = t->list.count;
    if (p->ui->runs.selected)
        t->list.cursor = row_of_selection(t);
    if (!t->opened_on && p->ui->loaded && p->ui->runs.selected)
        t->opened_on = p->ui->runs.selected->name;
    t->is_in_use = t->is_in_use || p->focused ||
                   (t->opened_on && p->ui->runs.selected && p->ui->runs.selected->name != t->opened_on);
}

/* What the labels leave out takes the last of the spare rows if it fits there, and else goes on the border. */
static void draw_shared(const struct run_tree *t, struct area *spare, const struct name *shared)
{
    const int width = spare->width - 2;
    const int rows = width > 0 ? (text_width(name_bytes(shared)) + width - 1) / width : INT16_MAX;
    if (rows >= spare->height || (rows == 1 && width > text_width(name_bytes(shared)))) {
        struct area border = area_part(t->pane.area, 2, t->pane.area.height - 1, t->pane.area.width - 4, 1);
        pen_name(&border, FAINT, name_bytes(shared), NULL);
        return;
    }
    const struct area a = area_take_bottom(spare, rows);
    struct bytes rest = name_bytes(shared);
    for (int y = 0; y < rows; y++) {
        const size_t len = text_fit(rest, width);
        area_text(a, 1, y, FAINT, bytes_at(rest.data, len));
        rest = bytes_from(rest, len);
    }
}

static void draw(struct pane *p)
{
    struct run_tree *const t = (struct run_tree *)p;
    const struct run_selection *const runs = &p->ui->runs;
    const size_t shown = run_selection_count_shown(runs, runs->listed.at, runs->listed.len);
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    pen_puts(&title, STRONG, " Runs ");
    if (shown < p->ui->model->runs.len)
        pen_printf(&title, PLAIN, "%zu of %zu ", shown, p->ui->model->runs.len);
    field_draw_in_title(&runs->search, &title);
    if (!runs->listed.len && p->ui->model->runs.len)
        draw_message(inside, FAINT, "No run matches");
    /* At first, what runs and what broke matter more than the cursor. */
    const size_t cursor = t->list.cursor;
    t->list.cursor = !t->is_in_use && t->rows.parts.starts[RUNS_OTHER] ? 0 : cursor;
    list_place(&t->list, inside);
    t->list.cursor = cursor;
    for (size_t i = t->list.top; i < list_end(&t->list); i++)
        run_rows_draw(&t->rows, i, list_row(&t->list, i), t->wanted_width + t->rows.step_width <= p->area.width);
    list_highlight(&t->list, p->focused);
    area_take_top(&inside, (int)MIN(t->list.count, INT16_MAX));
    if (runs->looks.runs.short_names.shared)
        draw_shared(t, &inside, runs->looks.runs.short_names.shared);
    if (runs->selected && inside.height >= LEAST_SUMMARY_ROWS)
        run_summary_draw(&t->summary, p->ui, inside);
}

static void follow_cursor(struct run_tree *t)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const struct outline_row *const row = &t->rows.outline.rows.at[t->list.cursor];
    const size_t selected = run_rows_item(&t->rows, runs->selected);
    if (row->is_item || selected < row->first || selected >= row->end)
        run_selection_select(runs, t->rows.parts.runs.at[row->first]);
    t->folder = row->is_folder ? row->path : NULL;
    t->stands_for = runs->settings->wanted;
}

static bool act_on_row(struct run_tree *t, enum action action)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const struct outline_row *const row = &t->rows.outline.rows.at[t->list.cursor];
    const size_t position = run_rows_item(&t->rows, runs->selected);
    if (action == ACT_SELECT)
        run_selection_toggle(runs, t->rows.parts.runs.at + row->first, row->end - row->first);
    else if (action == ACT_ISOLATE)
        run_selection_isolate(runs, t->rows.parts.runs.at + row->first, row->end - row->first);
    else if (action == ACT_SHOW_ALL)
        run_selection_show_all(runs, true);
    else if (action == ACT_COPY && row->path->text[0])
        ui_copy(t->pane.ui, name_bytes(row->path));
    else if (action == ACT_NEXT_RUN)
        run_selection_select(runs, t->rows.parts.runs.at[(position + 1) % runs->listed.len]);
    else if (action == ACT_PREVIOUS_RUN)
        run_selection_select(runs, t->rows.parts.runs.at[(position + runs->listed.len - 1) % runs->listed.len]);
    else
        return action == ACT_OVERVIEW && run_card_act(t->pane.ui, action);
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct run_tree *const t = (struct run_tree *)p;
    if (ui_search(p->ui, &p->ui->runs.search, action))
        return true;
    if (!t->list.count)
        return false;
    if (p->focused && (list_act(&t->list, action) || tree_act(&t->rows.outline, &t->list, action))) {
        follow_cursor(t);
        if (action == ACT_LEFT || action == ACT_RIGHT || action == ACT_ENTER)
            run_rows_build(&t->rows);
        return true;
    }
    return act_on_row(t, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    struct run_tree *const t = (struct run_tree *)p;
    const enum list_touch touch = list_point(&t->list, pointer);
    if (touch == TOUCH_NONE)
        return;
    follow_cursor(t);
    if (touch == TOUCH_AGAIN && tree_act(&t->rows.outline, &t->list, ACT_ENTER))
        run_rows_build(&t->rows);
    else if (touch == TOUCH_AGAIN)
        act_on_row(t, ACT_SELECT);
}

struct pane *run_tree_of(struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_SEARCH, "search"}, {ACT_NEXT_PANE, "pane"},   {ACT_SELECT, "show/hide"},     {ACT_ISOLATE, "isolate"},
        {ACT_SHOW_ALL, "all"},  {ACT_OVERVIEW, "details"}, {ACT_LEFT, "fold", ACT_RIGHT}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    if (!ui->run_tree) {
        struct run_tree *const t = pane_create(sizeof *t, &ops, ui);
        run_rows_init(&t->rows, ui);
        ui->run_tree = &t->pane;
    }
    return ui->run_tree;
}

void run_tree_place(struct pane *tree, struct area *a, bool has_focus)
{
    const struct run_tree *const t = (const struct run_tree *)tree;
    enum { WIDE_SCREEN = 120 };
    /* A third of the screen, or more if that makes the labels and the states whole. */
    const int most = has_focus ? a->width / 2 : CLAMP(t->wanted_width, a->width / 3, a->width * 9 / 20);
    const int least = a->width >= WIDE_SCREEN ? SUMMARY_WIDTH : LEAST_WIDTH;
    if (a->width >= NARROW_SCREEN)
        tree->area = area_take_left(a, CLAMP(t->wanted_width + t->rows.step_width, least, most));
    else if (has_focus)
        tree->area = area_take_left(a, a->width);
}
