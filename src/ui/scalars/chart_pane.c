#include "ui/scalars/chart_pane.h"

#include "draw/chart.h"
#include "draw/heat_chart.h"
#include "draw/legend.h"
#include "ui/media/saving.h"

#define ZOOM_FACTOR 0.5
#define PAN_SHARE 0.25
#define PAGE_SHARE 0.1
enum { MOST_CURVES = 200, FEW_CURVES = 8, UNDRAWN_COLUMNS = 160 };

/* The legend gets a fifth of the height, or a quarter if the runs are few or that lets it list them all. */
static int legend_rows(const struct chart_pane *c, struct area a)
{
    /* Under the table of runs, the table serves as the legend. */
    if (!c->subject->tags && !c->viewport.has_cursor && c->plot.lines.len < 2 && c->pane.area.y > 2)
        return 0;
    const int wanted = legend_height(&c->plot, a.width, c->viewport.has_cursor);
    /* Merged tags are named nowhere else. */
    return wanted <= a.height / (c->plot.merged.len ? 3 : 4)
               ? wanted
               : MAX(a.height / (c->plot.curves.len <= FEW_CURVES ? 4 : 5), 1);
}

static void place(struct chart_pane *c)
{
    c->plot.settings.zoomed = c->viewport.zoomed;
    c->plot.settings.window = c->viewport.window;
    plot_place(&c->plot, &c->pane.ui->plot_cache);
}

void chart_pane_settle(struct chart_pane *c)
{
    place(c);
    if (c->viewport_axis != c->plot.axis || c->viewport_tag != c->plot.settings.x_tag) {
        c->viewport = (struct viewport){0};
        c->viewport_axis = c->plot.axis;
        c->viewport_tag = c->plot.settings.x_tag;
        place(c);
    } else if (chart_continue_jump(c) || viewport_follow(&c->viewport, &c->plot)) {
        place(c);
    }
}

void chart_pane_show(struct chart_pane *c, struct area a, int legend_rows)
{
    struct ui_state *const ui = c->pane.ui;
    c->inside = chart_draw(a, &c->plot, &ui->plot_cache, chart_pane_cursor(c), legend_rows);
    ui->smoothing_shown = c->plot.weight;
    ui->unfinished = ui->unfinished || c->plot.unfinished;
}

static void explain_no_curves(const struct chart_pane *c, struct area a)
{
    c->pane.ui->unfinished = c->pane.ui->unfinished || c->plot.unplaced;
    if (c->plot.without_x)
        draw_message(a, PLAIN, "No shown run has %s at these steps. Press x to go back to steps.",
                     c->plot.settings.x_tag->text);
    else
        draw_message(a, PLAIN, "Every run with this tag is hidden. Press a to show all.");
}

/* The family that is shown as a heat map, or NULL. */
static const struct tag_family *heat_family(const struct chart_pane *c)
{
    return c->subject->tags && !c->pane.ui->settings.merged ? tag_list_family(c->subject->tags) : NULL;
}

static void gather_family(struct chart_pane *c, const struct tag_family *family)
{
    const struct tag_list *const tags = c->subject->tags;
    /* The cursor moves along the tag that goes highest, so that n finds the spike that catches the eye. */
    const struct heat_map *const map = &c->heat_map;
    const bool has_peak = family->numbered && map->frame.subject == family->name && map->count == family->count;
    curves_gather_one(&c->plot, c->pane.ui,
                      has_peak ? tags->families.members.at[family->first + map->peak.index] : tags->selected);
    plot_place(&c->plot, &c->pane.ui->plot_cache);
    /* Only a sample is checked, since thousands of tags are logged at the same steps. */
    enum { ASKED = 256 };
    for (size_t i = 0; c->plot.axis == X_STEP && !c->plot.x.log && i < family->count; i += family->count / ASKED + 1) {
        const struct series *const s = tags->families.members.at[family->first + i];
        range_include(&c->plot.whole, (double)series_current(s)->at[0].block->first_step,
                      (double)series_last_block(s)->last_step);
    }
    c->plot.settings.widened = true;
    c->plot.settings.at_least = c->plot.whole;
}

static void gather(struct chart_pane *c)
{
    struct ui_state *const ui = c->pane.ui;
    const struct tag_list *const tags = c->subject->tags;
    if (heat_family(c))
        gather_family(c, heat_family(c));
    else
        curves_gather(&c->plot, ui, tags ? tags->selected->tag : c->subject->tag, ui->settings.merged ? tags : NULL,
                      MOST_CURVES);
    if (c->plot.curves.len)
        chart_pane_settle(c);
}

/* NULL if there is no cursor, or nothing that other tags could be looked up by. */
static const struct instant *cursor_instant(struct chart_pane *c)
{
    const struct curve *const focus = plot_focus(&c->plot);
    uint64_t index;
    if (!c->viewport.has_cursor || !focus || c->plot.numbered) {
        c->instant_run = NULL;
        return NULL;
    }
    const bool known = c->instant_run == focus->series->run->name && c->instant_cursor == c->viewport.cursor;
    if (c->plot.axis == X_STEP) {
        c->instant = (struct instant){false, c->viewport.cursor};
    } else if (!known && x_axis_seek(focus->x_axis, focus->points, c->viewport.cursor, SEEK_NEAREST, &index)) {
        const struct point point = chain_point(focus->points, index);
        c->instant = focus->series->stepless ? (struct instant){true, point.wall_time}
                                             : (struct instant){false, (double)point.step};
    }
    c->instant_run = focus->series->run->name;
    c->instant_cursor = c->viewport.cursor;
    return &c->instant;
}

/* The list of tags is drawn first, and has to know where the cursor has gone by then. */
static void sync(struct pane *p)
{
    struct chart_pane *const c = (struct chart_pane *)p;
    struct tag_list *const tags = c->subject->tags;
    c->plot.curves.len = 0;
    if (!tags || p->absent)
        return;
    if (tags->selected)
        gather(c);
    tag_list_set_instant(tags, cursor_instant(c));
}

static void draw_heat_map(struct chart_pane *c, const struct tag_family *family, struct area title, struct area a)
{
    struct ui_state *const ui = c->pane.ui;
    struct heat_chart chart = {family, &c->subject->tags->families.members.at[family->first], &c->plot,
                               chart_pane_cursor(c), ui->deadline};
    pen_name(&title, STRONG, name_bytes(family->name), NULL);
    pen_printf(&title, PLAIN, " · %s ", human_plural(family->count, "tag").text);
    if (c->plot.numbered) {
        draw_message(a, PLAIN, "These tags have neither steps nor times to line them up by.");
        return;
    }
    heat_chart_draw(a, &chart, &c->heat_map);
    const size_t rows = (size_t)c->heat_map.frame.rows;
    if (rows && rows < family->count)
        pen_printf(&title, PLAIN, "· up to %zu to a row ", (family->count - 1) / rows + 1);
    c->plot.clipped = false;
    c->plot.settings.log_y = false; /* the colour key already shows a log scale */
    chart_describe(&title, &c->plot, false);
    c->inside = chart.inside;
    ui->unfinished = ui->unfinished || chart.unfinished;
}

static void draw(struct pane *p)
{
    struct chart_pane *const c = (struct chart_pane *)p;
    const struct tag_list *const tags = c->subject->tags;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    if (tags ? tag_list_explain_absence(tags, inside, "scalars") : !c->subject->tag)
        return;
    if (!tags)
        gather(c);
    pen_puts(&title, PLAIN, " ");
    if (heat_family(c)) {
        draw_heat_map(c, heat_family(c), title, inside);
        return;
    }
    chart_name(&title, &c->plot);
    if (!c->plot.curves.len) {
        explain_no_curves(c, inside);
        return;
    }
    chart_pane_show(c, inside, legend_rows(c, inside));
    if (c->plot.settings.paired && c->plot.lines.len < 2 && !c->plot.merged.len)
        pen_puts(&title, WARNING, "· nothing to pair it with ");
    chart_describe(&title, &c->plot, true);
}

static double zoom_anchor(const struct chart_pane *c)
{
    const struct viewport *const v = &c->viewport;
    if (v->has_cursor)
        return CLAMP(scale_position(&c->plot.x, v->cursor), 0.0, 1.0);
    return !v->zoomed || v->follows ? 1 : 0.5;
}

static bool move_cursor(struct chart_pane *c, enum action action)
{
    const double cell = 1.0 / MAX(c->inside.width, 1);
    if (action == ACT_LEFT || action == ACT_RIGHT)
        viewport_move_cursor(&c->viewport, &c->plot, action == ACT_LEFT ? -cell : cell);
    else if (action == ACT_PAGE_UP || action == ACT_PAGE_DOWN)
        viewport_move_cursor(&c->viewport, &c->plot, action == ACT_PAGE_UP ? -PAGE_SHARE : PAGE_SHARE);
    else if (action == ACT_FIRST || action == ACT_LAST)
        viewport_place_cursor(&c->viewport, &c->plot, action == ACT_FIRST ? c->plot.whole.lo : c->plot.whole.hi);
    else
        return false;
    return true;
}

static void reset_smoothing(struct ui_state *ui)
{
    if (ui->settings.plot.smoothing != AUTO_SMOOTHING)
        ui_notify(ui, PLAIN, "Smoothing is automatic again");
    ui->settings.plot.smoothing = AUTO_SMOOTHING;
}

void chart_save(struct ui_state *ui, struct figure *figure, struct bytes name)
{
    const struct run_looks *const looks = &ui->runs.looks;
    struct buffer svg = {0};
    figure_finish(figure, (ui->runs.grouping.rule ? looks->groups : looks->runs).short_names.shared, &svg);
    saving_start_figure(&ui->saving_figure, ui, name, svg);
}

static void save(struct chart_pane *c)
{
    struct ui_state *const ui = c->pane.ui;
    if (heat_family(c)) {
        ui_notify(ui, WARNING, "Only charts of lines are saved; w turns the heat map off");
        return;
    }
    struct figure figure = figure_start(1, 0, 0);
    figure_add(&figure, &c->plot, &ui->plot_cache);
    chart_save(ui, &figure, name_bytes(c->plot.main_tag));
}

static bool act(struct pane *p, enum action action)
{
    struct chart_pane *const c = (struct chart_pane *)p;
    struct viewport *const v = &c->viewport;
    if (!c->plot.curves.len)
        return false;
    /* Keys act on the chart as it was drawn, and a small terminal may have had no room to draw it. */
    if (!c->plot.curves.at[0].trace)
        plot_compute(&c->plot, &p->ui->plot_cache, UNDRAWN_COLUMNS);
    const double pan = action == ACT_PAN_LEFT ? -PAN_SHARE : PAN_SHARE;
    if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT)
        viewport_zoom(v, &c->plot, action == ACT_ZOOM_IN ? ZOOM_FACTOR : 1 / ZOOM_FACTOR, zoom_anchor(c));
    else if (action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT)
        viewport_show(v, &c->plot, pan, 1 + pan);
    else if (action == ACT_SAVE)
        save(c);
    else if (action == ACT_BACK && v->has_cursor)
        v->has_cursor = false;
    else if (action == ACT_RESET && !v->zoomed && !v->has_cursor)
        reset_smoothing(p->ui);
    else if (action == ACT_RESET || (action == ACT_BACK && v->zoomed))
        *v = (struct viewport){0};
    else
        return move_cursor(c, action) || chart_jump(c, action);
    return true;
}

static double position_of(const struct chart_pane *c, int column)
{
    return CLAMP((column - c->inside.x + 0.5) / MAX(c->inside.width, 1), 0.0, 1.0);
}

static void point(struct pane *p, struct pointer pointer)
{
    struct chart_pane *const c = (struct chart_pane *)p;
    const double at = position_of(c, pointer.x);
    const int pressed_at = c->pressed_at;
    c->pressed_at = pointer.gesture == GESTURE_PRESS ? pointer.x : -1;
    if (!c->plot.curves.len || pointer.gesture == GESTURE_PRESS)
        return;
    if (pointer.gesture != GESTURE_RELEASE)
        viewport_zoom(&c->viewport, &c->plot, pointer.gesture == GESTURE_WHEEL_UP ? 0.75 : 1 / 0.75, at);
    else if (pressed_at >= 0 && abs(pressed_at - pointer.x) > 1)
        viewport_show(&c->viewport, &c->plot, fmin(at, position_of(c, pressed_at)),
                      fmax(at, position_of(c, pressed_at)));
    else if (pressed_at >= 0)
        viewport_place_cursor(&c->viewport, &c->plot, scale_value(&c->plot.x, at));
}

struct pane *chart_pane_create(struct ui_state *ui, const struct chart_subject *subject)
{
    static const struct hint hints[] = {
        {ACT_LEFT, "cursor", ACT_RIGHT},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_PAN_LEFT, "pan", ACT_PAN_RIGHT},
        {ACT_RESET, "reset"},
        {ACT_NEXT_FINDING, "finding"},
        {ACT_BEST, "best"},
        {ACT_NEXT_MATCH, "spike"},
        {ACT_X_AXIS, "x axis"},
        {ACT_FULL, "full"},
        {ACT_CLIPPING, "outliers"},
        {ACT_SMOOTH_MORE, "smooth", ACT_SMOOTH_LESS},
        {ACT_LOG_Y, "log"},
        {ACT_SAVE, "save"},
        {ACT_NONE},
    };
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct chart_pane *const c = pane_create(sizeof *c, &ops, ui);
    c->subject = subject;
    chart_jumps_init(c);
    c->pressed_at = -1;
    return &c->pane;
}
