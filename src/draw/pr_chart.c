#include "draw/pr_chart.h"

#include "draw/dots.h"
#include "draw/pen.h"
#include "draw/vector/brush.h"
#include "draw/vector/symbols.h"

#include <stdio.h>

enum { NARROWEST_NAME = 12, WIDEST_NAME = 40 };

/* The point at the threshold, or else the last one that is drawn. */
static const struct pr_point *marked_point(const struct pr_curve *curve, double threshold)
{
    return &curve->points[MIN(pr_curve_find(curve, threshold), curve->drawn - 1)];
}

struct dot {
    double x, y;
};

static struct dot dot_of(const struct pr_chart *c, const struct pr_point *p)
{
    const struct y_mapping y = y_mapping_for(&c->precision, c->inside.height * DOTS_DOWN);
    return (struct dot){axes_dot_x(c->inside, &c->recall, p->recall), axes_dot_y(&y, p->precision)};
}

static struct dot in_pixels(const struct dot_frame *frame, struct dot at)
{
    return (struct dot){at.x * frame->drawing->width / frame->across, at.y * frame->drawing->height / frame->down};
}

static bool is_finite(const struct pr_point *p)
{
    return isfinite(p->recall) && isfinite(p->precision);
}

/* On the frame's drawing if it has one, and else in dots. */
static void draw_curve(const struct pr_chart *c, const struct dot_frame *frame, struct dots *dots,
                       const struct pr_line *line)
{
    const bool selected = line == &c->lines[c->selected];
    const struct ink ink = {run_style(line->colour), selected ? LAYER_FOCUS : LAYER_LINE};
    const double least_move = frame->drawing ? 0.125 : 0.5;
    struct dot last = {NAN, NAN};
    if (frame->drawing)
        drawing_start(frame->drawing, SHAPE_RIBBON,
                      brush_of(frame->drawing, ink.style.fg, 1, selected && c->len > 1 ? THICK_LINE : USUAL_LINE));
    for (size_t i = 0; line->curve && i < line->curve->drawn; i++) {
        if (!is_finite(&line->curve->points[i]))
            continue;
        const struct dot next = dot_of(c, &line->curve->points[i]);
        if (fabs(next.x - last.x) < least_move && fabs(next.y - last.y) < least_move)
            continue;
        const struct dot from = isnan(last.x) ? next : last;
        if (frame->drawing)
            drawing_add(frame->drawing, in_pixels(frame, next).x, in_pixels(frame, next).y, in_pixels(frame, next).y);
        else if (from.x <= next.x)
            dots_line(dots, from.x, from.y, next.x, next.y, &ink);
        else
            dots_line(dots, next.x, next.y, from.x, from.y, &ink);
        last = next;
    }
}

static void mark_threshold(const struct pr_chart *c, const struct dot_frame *frame, const struct pr_line *line)
{
    const struct pr_curve *const curve = line->curve;
    if (!curve || !is_finite(marked_point(curve, c->threshold)))
        return;
    const struct dot at = dot_of(c, marked_point(curve, c->threshold));
    if (!(at.x >= 0 && at.y >= 0 && at.x < frame->across && at.y < frame->down))
        return;
    if (frame->drawing)
        symbol_draw(frame->drawing, symbol_of_run(line->colour), rgba_of(run_style(line->colour).fg, 1),
                    in_pixels(frame, at).x, in_pixels(frame, at).y);
    else
        area_text(c->inside, (int)at.x / DOTS_ACROSS, (int)at.y / DOTS_DOWN,
                  (struct style){run_style(line->colour).fg, 0, BOLD}, bytes_of(run_symbol(line->colour)));
}

static struct scale scale_about(double middle, int zoom)
{
    const double span = ldexp(1, -zoom);
    const double lo = fmax(fmin(middle - span / 2, 1 - span), 0);
    return (struct scale){lo, lo + span, false};
}

static void draw_plot(struct pr_chart *c, struct area a)
{
    const struct pr_curve *const selected = c->lines[c->selected].curve;
    const struct pr_point middle =
        selected ? *marked_point(selected, c->threshold) : (struct pr_point){.precision = 1, .recall = 1};
    c->recall = scale_about(middle.recall, c->zoom);
    c->precision = scale_about(middle.precision, c->zoom);
    const int gutter = axes_gutter(&c->precision, a.height);
    c->inside = axes_inside(a, gutter);
    axes_draw(a, gutter, &c->recall, TICKS_REAL, &c->precision);
    struct dots dots = dots_start(c->inside);
    const struct dot_frame frame = axes_frame(c->inside, &c->precision);
    for (size_t i = 0; i < c->len; i++)
        if (i != c->selected)
            draw_curve(c, &frame, &dots, &c->lines[i]);
    draw_curve(c, &frame, &dots, &c->lines[c->selected]);
    dots_finish(&dots);
    for (size_t i = 1; i <= c->len; i++)
        mark_threshold(c, &frame, &c->lines[(c->selected + i) % c->len]);
}

/* In the order shown. A narrow table drops those of the highest rank first. */
enum figure { STEP, PRECISION, RECALL, F1, TP, FP, TN, FN, AP, FIGURES };
static const struct {
    const char *heading;
    int rank;
} figures[FIGURES] = {{"step", 6}, {"prec.", 0}, {"recall", 1}, {"F1", 8}, {"TP", 2},
                      {"FP", 3},   {"TN", 5},    {"FN", 4},     {"AP", 7}};

static struct label figure_of(const struct pr_line *line, enum figure figure, double threshold)
{
    const struct pr_curve *const curve = line->curve;
    const size_t index = pr_curve_find(curve, threshold);
    const struct pr_point *const p = &curve->points[index];
    const double f1 = 2 * p->true_positives / (2 * p->true_positives + p->false_positives + p->false_negatives);
    const double values[FIGURES] = {0,
                                    p->precision,
                                    p->recall,
                                    f1,
                                    p->true_positives,
                                    p->false_positives,
                                    p->true_negatives,
                                    p->false_negatives,
                                    curve->average_precision};
    if (figure == STEP)
        return human_count(line->step);
    if ((figure == PRECISION && index >= curve->drawn) || (figure == F1 && isnan(f1)))
        return (struct label){"-"};
    if ((figure < TP || figure > FN) && fabs(values[figure]) <= 1)
        return label_printf("%.3f", values[figure]);
    return human_real(values[figure], 3);
}

/* Returns the width that is left for the names. */
static int size_columns(const struct pr_chart *c, int room, int widths[FIGURES])
{
    int name_width = 0;
    for (size_t i = 0; i < c->len; i++) {
        const int width = text_width(name_bytes(c->lines[i].label)) + 2;
        name_width = CLAMP(MAX(name_width, width), (int)strlen("  run"), WIDEST_NAME);
    }
    for (int rank = 0; rank < FIGURES; rank++) {
        enum figure f = STEP;
        while (figures[f].rank != rank)
            f++;
        size_t width = f == STEP || (f >= TP && f <= FN) ? strlen(figures[f].heading) : strlen("0.123");
        for (size_t i = 0; i < c->len; i++)
            if (c->lines[i].curve)
                width = MAX(width, strlen(figure_of(&c->lines[i], f, c->threshold).text));
        width = MAX(width, strlen(figures[f].heading)) + 2;
        widths[f] = room - (int)width >= MIN(name_width, NARROWEST_NAME + 4) ? (int)width : 0;
        room -= widths[f];
    }
    return MIN(room, name_width);
}

/* `line` is NULL for the heading. */
static void write_row(const struct pr_chart *c, const struct pr_line *line, struct area row, int name_width,
                      const int widths[FIGURES])
{
    const struct style style = !line ? FAINT : line == &c->lines[c->selected] ? STRONG : PLAIN;
    struct area name = area_take_left(&row, name_width);
    pen_printf(&name, line ? run_style(line->colour) : FAINT, "%s ", line ? run_symbol(line->colour) : " ");
    pen_name(&name, style, line ? name_bytes(line->label) : bytes_of("run"), NULL);
    if (line && !line->curve) {
        area_take_left(&row, 2);
        pen_name(&row, line->error ? BAD : FAINT, bytes_of(line->error ? line->error : "reading…"), NULL);
        return;
    }
    for (enum figure f = STEP; f < FIGURES; f++) {
        struct area cell = area_take_left(&row, widths[f]);
        pen_right(&cell, 0, style, line ? figure_of(line, f, c->threshold).text : figures[f].heading);
    }
}

void pr_chart_draw(struct pr_chart *c, struct area a)
{
    struct area table = area_take_bottom(&a, CLAMP(a.height / 3, 2, (int)c->len + 1));
    table = area_part(table, 1, 0, table.width - 2, table.height);
    draw_plot(c, a);
    int widths[FIGURES];
    const int name_width = size_columns(c, table.width, widths);
    write_row(c, NULL, area_take_top(&table, 1), name_width, widths);
    const size_t rows = MIN((size_t)table.height, c->len);
    const size_t first = MIN(c->selected - MIN(c->selected, rows / 2), c->len - rows);
    for (size_t i = 0; i < rows; i++)
        write_row(c, &c->lines[first + i], area_row(table, (int)i), name_width, widths);
    draw_scrollbar((struct area){table.canvas, table.x, table.y, table.width + 1, table.height}, first, c->len);
}

double pr_chart_threshold_at(const struct pr_chart *c, int x, int y)
{
    const struct pr_curve *const curve = c->lines[c->selected].curve;
    double threshold = c->threshold;
    double nearest = INFINITY;
    for (size_t i = 0; curve && i < curve->drawn; i++) {
        const struct dot at = dot_of(c, &curve->points[i]);
        const double distance =
            hypot(at.x - (x - c->inside.x + 0.5) * DOTS_ACROSS, at.y - (y - c->inside.y + 0.5) * DOTS_DOWN);
        if (distance < nearest) {
            nearest = distance;
            threshold = curve->points[i].threshold;
        }
    }
    return threshold;
}
