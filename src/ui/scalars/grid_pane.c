/* Small charts of the pinned tags, or else of all that are listed, a page at a time. */
#include "base/clock.h"
#include "draw/chart.h"
#include "draw/legend.h"
#include "ui/scalars/chart_pane.h"
#include "ui/scalars/scalars.h"

enum { LEAST_CELL_WIDTH = 38, LEAST_CELL_HEIGHT = 10, MOST_CURVES_ON_PAGE = 240, LEGEND_ROWS = 3 };

struct grid_pane {
    struct pane pane;
    struct tag_list *tags;
    VEC(size_t) cells; /* rows of the tag list */
    struct chart_pane *chart;
    size_t cursor, first, per_page;
    size_t ready;  /* the charts drawn so far, since a new page fills in over a few frames */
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
            if (only_pinned && !ui_pin_of(p->ui, tags->rows.at[i]))
                continue;
            g->cursor = i <= tags->position ? g->cells.len : g->cursor;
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

static void gather(struct grid_pane *g, struct plot *plot, size_t cell, size_t most)
{
    curves_gather(plot, g->pane.ui, g->tags->rows.at[g->cells.at[cell]]->tag, NULL, most);
}

static size_t page_end(const struct grid_pane *g)
{
    return MIN(g->first + g->per_page, g->cells.len);
}

/* False for a tag whose steps never advance: it is plotted against time, so cannot share the others' x axis. */
static bool shares_axis(struct grid_pane *g)
{
    plot_place(&g->plot, &g->pane.ui->plot_cache);
    return g->chart->plot.curves.len && g->plot.axis == g->chart->plot.axis &&
           g->plot.numbered == g->chart->plot.numbered;
}

/* Widens the selected chart to cover the page's others, which then follow it. */
static void settle_x(struct grid_pane *g, size_t most)
{
    struct plot *const lead = &g->chart->plot;
    gather(g, lead, g->cursor, most);
    if (!lead->curves.len)
        return;
    plot_place(lead, &g->pane.ui->plot_cache);
    for (size_t i = g->first; i < page_end(g); i++) {
        gather(g, &g->plot, i, most);
        if (shares_axis(g))
            range_include(&lead->whole, g->plot.whole.lo, g->plot.whole.hi);
    }
    lead->settings.widened = true;
    lead->settings.at_least = lead->whole;
    chart_pane_settle(g->chart);
}

/* The selected run's value at the cursor, or else its last. */
static double value_shown(const struct plot *plot, const struct series *s, struct chart_cursor cursor)
{
    const struct curve *const c = plot_focus(plot);
    uint64_t index;
    if (cursor.shown && c && c->series->run == s->run &&
        x_axis_seek(c->x_axis, c->points, cursor.x, SEEK_NEAREST, &index))
        return number_real(chain_point(c->points, index).value);
    return number_real(series_last_value(s));
}

/* Returns whether there is time for it in this frame. */
static bool take_turn(struct grid_pane *g, size_t cell)
{
    const size_t position = cell - g->first;
    if (position >= g->ready && g->drew_new && clock_steady() > g->pane.ui->deadline) {
        g->pane.ui->unfinished = true;
        return false;
    }
    g->drew_new = g->drew_new || position >= g->ready;
    g->ready = MAX(g->ready, position + 1);
    return true;
}

/* Gives a cell's plot its curves and its x axis. Returns whether that is the selected chart's. */
static bool prepare_cell(struct grid_pane *g, struct plot *plot, size_t cell, size_t most)
{
    if (cell == g->cursor)
        return true;
    gather(g, plot, cell, most);
    const bool shares = shares_axis(g);
    if (shares)
        plot->settings = g->chart->plot.settings;
    return shares;
}

static void draw_cell(struct grid_pane *g, size_t cell, size_t most)
{
    struct ui_state *const ui = g->pane.ui;
    const struct series *const s = g->tags->rows.at[g->cells.at[cell]];
    const bool leads = cell == g->cursor;
    struct plot *const plot = leads ? &g->chart->plot : &g->plot;
    const bool shares = prepare_cell(g, plot, cell, most);
    const struct chart_cursor cursor = shares ? chart_pane_cursor(g->chart) : (struct chart_cursor){0};

    struct area title;
    const struct area inside = draw_box(cell_area(g, cell), leads && g->pane.focused, &title);
    pen_puts(&title, ACCENT, leads ? "▸" : " ");
    pen_matched(&title, STRONG, name_bytes(s->tag), ui->tag_filter.regex);
    pen_printf(&title, run_style(run_selection_colour(&ui->runs, s->run)), " %s ",
               human_real(value_shown(plot, s, cursor), 3).text);
    if (!take_turn(g, cell) || !plot->curves.len)
        return;
    if (leads)
        chart_pane_show(g->chart, inside, 0);
    else
        chart_draw(inside, plot, &ui->plot_cache, cursor, 0);
    chart_describe(&title, plot, false);
    ui->unfinished = ui->unfinished || plot->unfinished;
}

static void draw(struct pane *p)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    struct area a = p->area;
    if (tag_list_explain_absence(g->tags, a, "scalars"))
        return;
    gather(g, &g->plot, g->cursor, MOST_CURVES_ON_PAGE);
    const int legend_rows = legend_height(&g->plot, a.width, g->chart->viewport.has_cursor);
    const struct area legend =
        area_take_bottom(&a, MIN(legend_rows, CLAMP(a.height - 2 * LEAST_CELL_HEIGHT, 1, LEGEND_ROWS)));
    lay_out(g, a);
    const size_t most = MOST_CURVES_ON_PAGE / g->per_page + 1;
    settle_x(g, most);
    g->drew_new = false;
    for (size_t i = g->first; i < page_end(g); i++)
        draw_cell(g, i, most);
    gather(g, &g->plot, g->cursor, MOST_CURVES_ON_PAGE);
    plot_place(&g->plot, &p->ui->plot_cache);
    legend_draw(legend, &g->plot, chart_pane_cursor(g->chart));
    if (g->per_page < g->cells.len) {
        char *const page =
            xformat(" page %zu of %zu ", g->first / g->per_page + 1, (g->cells.len - 1) / g->per_page + 1);
        struct area border = area_part(a, 1, a.height - 1, a.width - 3, 1);
        pen_right(&border, 0, PLAIN, page);
        free(page);
    }
}

static void save_page(struct grid_pane *g)
{
    struct ui_state *const ui = g->pane.ui;
    struct figure figure = figure_start(page_end(g) - g->first, 0, 0);
    for (size_t i = g->first; i < page_end(g); i++) {
        struct plot *const plot = i == g->cursor ? &g->chart->plot : &g->plot;
        prepare_cell(g, plot, i, MOST_CURVES_ON_PAGE / g->per_page + 1);
        if (plot->curves.len)
            figure_add(&figure, plot, &ui->plot_cache);
    }
    if (figure.charts.len)
        chart_save(ui, &figure, bytes_of("charts"));
    else
        ui_notify(ui, WARNING, "There is no chart to save");
}

/* The arrows move among the charts here, so the pan keys move the cursor, unless the chart is zoomed and has none. */
static bool act_on_chart(struct grid_pane *g, enum action action)
{
    const struct viewport *const v = &g->chart->viewport;
    if ((action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT) && (v->has_cursor || !v->zoomed))
        action = action == ACT_PAN_LEFT ? ACT_LEFT : ACT_RIGHT;
    /* Every chart has to be traced anew, which may take a few frames. */
    if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT || action == ACT_RESET || action == ACT_PAN_LEFT ||
        action == ACT_PAN_RIGHT)
        g->ready = 0;
    return g->chart->pane.ops->act(&g->chart->pane, action);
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
    if (action == ACT_SAVE && g->cells.len) {
        save_page(g);
        return true;
    }
    if (g->cells.len)
        tag_list_select(g->tags, g->cells.at[CLAMP((int64_t)g->cursor + moves[action], 0, (int64_t)g->cells.len - 1)]);
    if (moves[action] || action == ACT_ENTER)
        return action != ACT_ENTER;
    return g->tags->pane.ops->act(&g->tags->pane, action) || (action != ACT_BACK && act_on_chart(g, action));
}

static void point(struct pane *p, struct pointer pointer)
{
    struct grid_pane *const g = (struct grid_pane *)p;
    if (pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN)
        act(p, pointer.gesture == GESTURE_WHEEL_UP ? ACT_PAGE_UP : ACT_PAGE_DOWN);
    /* A click that selects a chart does not also place the cursor. */
    else if (area_contains(g->chart->inside, pointer.x, pointer.y))
        g->chart->pane.ops->point(&g->chart->pane, pointer);
    for (size_t i = g->first; pointer.gesture == GESTURE_PRESS && i < page_end(g); i++)
        if (area_contains(cell_area(g, i), pointer.x, pointer.y))
            tag_list_select(g->tags, g->cells.at[i]);
}

struct pane *grid_pane_create(struct tag_list *tags, struct pane *chart)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "open"},
        {ACT_SEARCH, "search"},
        {ACT_NEXT_PANE, "runs"},
        {ACT_PAGE_UP, "page", ACT_PAGE_DOWN},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_PAN_LEFT, "cursor", ACT_PAN_RIGHT},
        {ACT_LOG_Y, "log"},
        {ACT_SMOOTH_MORE, "smooth", ACT_SMOOTH_LESS},
        {ACT_SELECT, "pin"},
        {ACT_SAVE, "save"},
        {ACT_NONE},
    };
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct grid_pane *const g = pane_create(sizeof *g, &ops, tags->pane.ui);
    g->tags = tags;
    g->chart = (struct chart_pane *)chart;
    return &g->pane;
}
