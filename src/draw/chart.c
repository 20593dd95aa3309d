#include "draw/chart.h"

#include "draw/chart/chart_cells.h"
#include "draw/chart/chart_notes.h"
#include "draw/chart/chart_shapes.h"
#include "draw/legend.h"
#include "draw/pen.h"

/* What tracing costs, in points: a block is unpacked only if it straddles columns, and each stroke has to be drawn. */
static double tracing_cost(const struct curve *curves, size_t count, int columns)
{
    enum { STROKE_COST = 12 };
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        const double points = (double)chain_count(&curves[i].series->all);
        cost += MIN(points, (double)columns * BLOCK_POINTS) + STROKE_COST * MIN(points, (double)columns);
    }
    return cost;
}

/* With real pixels a column is two of them wide, unless that would slow the frame. */
static int columns_for(struct area inside, const struct plot *plot)
{
    enum { PIXELS_PER_COLUMN = 2, SCREEN_BUDGET = 400000 };
    if (!area_has_pixels(inside))
        return inside.width * DOTS_ACROSS;
    const struct canvas *const c = inside.canvas;
    const double budget = (double)SCREEN_BUDGET * inside.width * inside.height / c->width / c->height;
    int per_cell = MAX(c->pixels.cell_width / PIXELS_PER_COLUMN, DOTS_ACROSS);
    const bool grouped = plot->members.len > 0;
    while (per_cell > DOTS_ACROSS &&
           tracing_cost(grouped ? plot->members.at : plot->curves.at, grouped ? plot->members.len : plot->curves.len,
                        inside.width * per_cell) > budget)
        per_cell--;
    return inside.width * per_cell;
}

/* Paints the restart marks on the x axis, which is text even when the chart is pixels, and removes them from
 * `marks`. */
static void take_restarts(struct area axis, const struct plot *plot, chart_marks *marks)
{
    size_t kept = 0;
    VEC_EACH (i, marks) {
        const struct chart_mark m = marks->at[i];
        if (m.kind == MARK_RESTART)
            area_text(axis, (int)(m.x * axis.width / plot->columns), 0, run_style(m.colour), bytes_of("↺"));
        else
            marks->at[kept++] = m;
    }
    marks->len = kept;
}

static void paint(struct area inside, struct plot *plot, struct chart_cursor cursor)
{
    const struct dot_frame frame = axes_frame(inside, &plot->y);
    struct chart_look look = {plot, frame.across, frame.drawing ? 256 : inside.canvas->colours};
    const double cursor_column = cursor.shown ? chart_column_of(plot, cursor.x) : (double)NAN;
    chart_marks marks = {0};
    chart_look_settle(&look);
    chart_find_marks(&look, &marks);
    const struct area axis = {inside.canvas, inside.x, inside.y + inside.height, inside.width, inside.height > 0};
    take_restarts(axis, plot, &marks);
    chart_draw_notes(axis, plot);
    if (frame.drawing)
        chart_draw_shapes(&frame, &look, &marks, cursor_column);
    else
        chart_paint_cells(inside, &look, &marks, cursor_column, &plot->backdrop);
    VEC_FREE(&marks);
}

struct area chart_draw(struct area a, struct plot *plot, struct plot_cache *cache, struct chart_cursor cursor,
                       int legend_rows)
{
    const struct area legend = area_take_bottom(&a, MIN(legend_height(plot, a.width, cursor.shown), legend_rows));
    enum { SPARE_GUTTER = 2 };
    /* The labels' width depends on the range, which depends on the width: the second round settles it. */
    plot->steady = area_has_pixels(a); /* each change of scale resends the whole picture */
    plot->rows = axes_inside(a, 0).height;
    plot->dots_in_row = DOTS_DOWN;
    int gutter = MAX(plot->gutter, USUAL_GUTTER);
    plot_compute(plot, cache, columns_for(axes_inside(a, gutter), plot));
    const int wanted = axes_gutter(&plot->y, a.height);
    if ((wanted > gutter || wanted < gutter - SPARE_GUTTER) && !plot->unfinished) {
        gutter = wanted;
        plot_compute(plot, cache, columns_for(axes_inside(a, gutter), plot));
    }
    plot->gutter = gutter;
    const struct area inside = axes_inside(a, gutter);
    axes_draw(a, gutter, &plot->x, x_measure_ticks(plot->axis), &plot->y);
    paint(inside, plot, cursor);
    legend_draw(legend, plot, cursor);
    return inside;
}

void chart_name(struct area *title, const struct plot *plot)
{
    if (plot->merged.len) {
        pen_printf(title, STRONG, "%zu tags ", plot->merged.len);
        if (plot->tags_left_out)
            pen_printf(title, WARNING, "· %s left out ", human_grouped(plot->tags_left_out).text);
        return;
    }
    if (plot->lines.len < 2)
        pen_name(title, STRONG, name_bytes(plot->main_tag), NULL);
    else if (name_is(plot->lines.at[0], "training"))
        pen_printf(title, STRONG, "%s  ", plot->main_tag->text);
    for (size_t i = 0; plot->lines.len > 1 && i < plot->lines.len; i++)
        pen_printf(title, STRONG, "%s%s %s", i ? "  " : "", line_sample((uint8_t)i), plot->lines.at[i]->text);
    pen_puts(title, PLAIN, " ");
}

void chart_describe(struct area *title, const struct plot *plot, bool with_smoothing)
{
    static const char *const bands[] = {
        [BAND_DEVIATION] = "mean ± std", [BAND_RANGE] = "mean, min to max", [BAND_NONE] = "mean"};
    const struct plot_settings *const s = &plot->settings;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {plot->axis == X_RELATIVE, plot->axis == s->axis ? "relative time" : "by time: steps never advance"},
        {plot->axis == X_CLOCK, "clock time"},
        {plot->numbered, "by entry: no steps or times"},
        {plot->untimed && !plot->numbered && s->axis != X_STEP, "by step: no wall times were logged"},
        {s->log_y, "log y"},
        {plot->x.log, "log x"},
        {s->zoomed, "zoomed"},
        {s->y_range.is_set && (!s->log_y || s->y_range.lo > 0 || s->y_range.hi > 0), "y fixed"},
        {!s->y_range.is_set && s->clipping == CLIP_OUTLIERS, "outliers clipped"},
        {!s->y_range.is_set && s->clipping != CLIP_OUTLIERS && plot->clipped, "clipped ↑"},
        {!s->y_range.is_set && s->clipping == CLIP_NOTHING, "full range"},
    };
    if (plot->left_out)
        pen_printf(title, WARNING, "· %s not drawn ", human_grouped(plot->left_out).text);
    if (s->x_tag)
        pen_printf(title, PLAIN, "· against %s ", s->x_tag->text);
    if (plot->without_x)
        pen_printf(title, WARNING, "(%s without it) ", human_grouped(plot->without_x).text);
    if (plot->without_times)
        pen_printf(title, WARNING, "· %s without wall times ", human_grouped(plot->without_times).text);
    if (plot->members.len)
        pen_printf(title, PLAIN, "· %s ", bands[s->band]);
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies)
            pen_printf(title, PLAIN, "· %s ", notes[i].text);
    const bool automatic = s->smoothing == AUTO_SMOOTHING;
    const double weight = automatic ? plot->weight : s->smoothing;
    if (weight > 0 && with_smoothing)
        pen_printf(title, PLAIN, "· smoothing %g%s%s ", weight, automatic ? " auto" : "", plot->unfinished ? "…" : "");
}
