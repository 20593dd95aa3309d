/* Small charts of the pinned tags, or else of all that are listed, a page at a time. */
#include "base/clock.h"
#include "draw/chart.h"
#include "draw/legend.h"
#include "ui/scalars/scalars.h"

enum { LEAST_CELL_WIDTH = 38, LEAST_CELL_HEIGHT = 10, MOST_CURVES_ON_PAGE = 240, LEGEND_ROWS = 3 };

struct grid_pane {
    struct pane pane;
    struct tag_list *tags;
    VEC(size_t) cells; /* rows of the tag list */
    size_t cursor, first, per_page;
    size_t ready;  /* a new page fills in over a few frames; so many of its charts have been drawn */
    bool drew_new; /* in this frame */
    int columns;
    struct area charts;
    struct plot plot;
};

static void sync(struct pane *p)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    const struct tag_list *const tags = g->tags;
    g->cells.len = g->cursor = 0;
    g->ready = p->absent ? 0 : g->ready;
    for (int only_pinned = 1; !p->absent && only_pinned >= 0 && !g->cells.len; only_pinned--) {
        VEC_EACH (i, &tags->rows) {
            if (only_pinned && !map_get(&p->ui->settings.pinned, map_key(tags->rows.at[i]->tag)))
                continue;
            g->cursor = i <= tags->list.cursor ? g->cells.len : g->cursor;
            VEC_PUSH(&g->cells, i);
        }
    }
}

/* Chooses the columns that give the page's charts the best shape. */
static void lay_out(struct grid_pane *g, struct area a)
{
    const int most_columns = MAX(a.width / LEAST_CELL_WIDTH, 1);
    const int most_rows = MAX(a.height / LEAST_CELL_HEIGHT, 1);
    g->charts = a;
    g->per_page = MIN(g->cells.len, (size_t)most_columns * (size_t)most_rows);
    const size_t first = g->cursor / g->per_page * g->per_page;
    g->ready = first == g->first ? g->ready : 0;
    g->first = first;
    g->columns = most_columns;
    for (int columns = most_columns, best = 0; columns >= 1; columns--) {
        const int rows = ((int)g->per_page + columns - 1) / columns;
        const int size = MIN(a.width / columns, 4 * a.height / rows);
        if (rows <= most_rows && size >= best) {
            best = size;
            g->columns = columns;
        }
    }
}

/* The last row's charts widen to fill it. */
static struct area cell_area(const struct grid_pane *g, size_t cell)
{
    const struct area a = g->charts;
    const int count = (int)MIN(g->per_page, g->cells.len - g->first);
    const int rows = (count + g->columns - 1) / g->columns;
    const int row = (int)(cell - g->first) / g->columns;
    const int column = (int)(cell - g->first) % g->columns;
    const int columns = MIN(g->columns, count - row * g->columns);
    const int x = a.width * column / columns;
    const int y = a.height * row / rows;
    return area_part(a, x, y, a.width * (column + 1) / columns - x, a.height * (row + 1) / rows - y);
}

static void gather(struct grid_pane *g, size_t cell, size_t most)
{
    curves_gather(&g->plot, g->pane.ui, g->tags->rows.at[g->cells.at[cell]]->tag, NULL, most);
}

static void draw_cell(struct grid_pane *g, size_t cell)
{
    struct ui_state *const ui = g->pane.ui;
    const struct series *const s = g->tags->rows.at[g->cells.at[cell]];
    gather(g, cell, MOST_CURVES_ON_PAGE / g->per_page + 1);
    struct area title;
    const struct area inside = draw_box(cell_area(g, cell), cell == g->cursor && g->pane.focused, &title);
    pen_puts(&title, ACCENT, cell == g->cursor ? "▸" : " ");
    pen_matched(&title, STRONG, name_bytes(s->tag), ui->tag_filter.regex);
    pen_printf(&title, run_style(run_selection_colour(&ui->runs, s->run)), " %s ",
               human_real(number_real(series_last_value(s)), 3).text);
    const size_t position = cell - g->first;
    if (position >= g->ready && g->drew_new && clock_steady() > ui->deadline) {
        ui->unfinished = true;
        return;
    }
    g->drew_new = g->drew_new || position >= g->ready;
    g->ready = MAX(g->ready, position + 1);
    if (!g->plot.curves.len)
        return;
    chart_draw(inside, &g->plot, &ui->plot_cache, (struct chart_cursor){0}, 0);
    chart_describe(&title, &g->plot, false);
    ui->unfinished = ui->unfinished || g->plot.unfinished;
}

static void draw(struct pane *p)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    struct area a = p->area;
    if (tag_list_explain_absence(g->tags, a, "scalars"))
        return;
    gather(g, g->cursor, MOST_CURVES_ON_PAGE);
    const int legend_rows = legend_height(&g->plot, a.width, false);
    const struct area legend =
        area_take_bottom(&a, MIN(legend_rows, CLAMP(a.height - 2 * LEAST_CELL_HEIGHT, 1, LEGEND_ROWS)));
    lay_out(g, a);
    g->drew_new = false;
    for (size_t i = g->first; i < MIN(g->first + g->per_page, g->cells.len); i++)
        draw_cell(g, i);
    gather(g, g->cursor, MOST_CURVES_ON_PAGE);

    legend_draw(legend, &g->plot, (struct chart_cursor){0});
    if (g->per_page < g->cells.len) {
        char *const page =
            xformat(" page %zu of %zu ", g->first / g->per_page + 1, (g->cells.len - 1) / g->per_page + 1);
        struct area border = area_part(a, 1, a.height - 1, a.width - 3, 1);
        pen_right(&border, 0, PLAIN, page);
        free(page);
    }
}

static bool act(struct pane *p, enum action action)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    const int64_t moves[ACT_COUNT] = {
        [ACT_LEFT] = -1,
        [ACT_RIGHT] = 1,
        [ACT_UP] = -g->columns,
        [ACT_DOWN] = g->columns,
        [ACT_PAGE_UP] = -(int64_t)g->per_page,
        [ACT_PAGE_DOWN] = (int64_t)g->per_page,
        [ACT_FIRST] = INT32_MIN,
        [ACT_LAST] = INT32_MAX,
    };
    if (g->cells.len)
        tag_list_select(g->tags, g->cells.at[CLAMP((int64_t)g->cursor + moves[action], 0, (int64_t)g->cells.len - 1)]);
    return moves[action] || g->tags->pane.ops->act(&g->tags->pane, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    if (pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN)
        act(p, pointer.gesture == GESTURE_WHEEL_UP ? ACT_PAGE_UP : ACT_PAGE_DOWN);
    for (size_t i = g->first; pointer.gesture == GESTURE_PRESS && i < MIN(g->first + g->per_page, g->cells.len); i++)
        if (area_contains(cell_area(g, i), pointer.x, pointer.y))
            tag_list_select(g->tags, g->cells.at[i]);
}

struct pane *grid_pane_create(struct tag_list *tags)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "open"},     {ACT_SEARCH, "search"},
        {ACT_NEXT_PANE, "runs"}, {ACT_PAGE_UP, "page", ACT_PAGE_DOWN},
        {ACT_LOG_Y, "log"},      {ACT_SMOOTH_MORE, "smooth", ACT_SMOOTH_LESS},
        {ACT_SELECT, "pin"},     {ACT_NONE},
    };
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct grid_pane *const g = pane_create(sizeof *g, &ops, tags->pane.ui);
    g->tags = tags;
    return &g->pane;
}
