#include "draw/axes.h"

#include "draw/dots.h"
#include "draw/pen.h"
#include "draw/vector/brush.h"

#define RULE_OPACITY 0.16

static void y_ticks(const struct scale *y, int height, struct ticks *ticks)
{
    const int rows = height - AXIS_ROWS;
    /* A short chart still needs two labels to give a sense of scale. */
    for (int most = MAX(rows * 2 / 5, 2);; most++) {
        scale_ticks(y, TICKS_REAL, most, ticks);
        if (ticks->count >= 2 || most > 6)
            return;
    }
}

int axes_gutter(const struct scale *y, int height)
{
    struct ticks ticks;
    y_ticks(y, height, &ticks);
    return MAX(ticks.width + 2, USUAL_GUTTER);
}

struct area axes_inside(struct area a, int gutter)
{
    return area_part(a, gutter, 0, a.width - gutter - 1, a.height - AXIS_ROWS);
}

double axes_dot_x(struct area inside, const struct scale *x, double value)
{
    return CLAMP(scale_position(x, value), -AXES_FAR_AWAY, AXES_FAR_AWAY) * (inside.width * DOTS_ACROSS - 1) + 0.5;
}

struct y_mapping y_mapping_for(const struct scale *y, int dots)
{
    const double top = y->log ? log(y->hi) : y->hi / 2;
    const double bottom = y->log ? log(y->lo) : y->lo / 2;
    return (struct y_mapping){top, (dots - 1) / (top - bottom), y->log};
}

static void draw_y_axis(struct area a, struct area inside, int gutter, const struct scale *y)
{
    struct ticks ticks;
    y_ticks(y, a.height, &ticks);
    const struct y_mapping mapping = y_mapping_for(y, inside.height * DOTS_DOWN);
    area_fill(area_part(a, gutter - 1, 0, 1, inside.height), "│", FAINT);
    for (int i = 0, previous = -1; i < ticks.count; i++) {
        /* Ticks that all lie on the edges of rows must not be rounded in different directions. */
        const int row = (int)(axes_dot_y(&mapping, ticks.at[i]) + 1e-4) / DOTS_DOWN;
        if (row == previous)
            continue;
        struct area label = area_part(a, 0, row, gutter - 2, 1);
        pen_right(&label, 0, PLAIN, ticks.labels[i].text);
        area_text(a, gutter - 1, row, FAINT, bytes_of("┤"));
        previous = row;
    }
}

void axes_draw_x(struct area a, struct area inside, int gutter, const struct scale *x, enum tick_style style)
{
    enum { LABEL_GAP = 3, USUAL_SPACING = 10 };
    struct ticks ticks;
    scale_ticks(x, style, MAX(inside.width / USUAL_SPACING, 3), &ticks);
    if (ticks.count > 2 && (ticks.count - 1) * (ticks.width + LABEL_GAP) > inside.width)
        scale_ticks(x, style, MAX(inside.width / (ticks.width + LABEL_GAP + 1), 2), &ticks);
    area_fill(area_part(a, gutter, inside.height, inside.width, 1), "─", FAINT);
    area_text(a, gutter - 1, inside.height, FAINT, bytes_of("└"));
    for (int i = 0, free_from = 0; i < ticks.count; i++) {
        const int column = gutter + (int)axes_dot_x(inside, x, ticks.at[i]) / DOTS_ACROSS;
        const int width = (int)strlen(ticks.labels[i].text);
        const int start = MIN(column - width / 2, a.width - width);
        area_text(a, column, inside.height, FAINT, bytes_of("┬"));
        if (start >= free_from)
            free_from = area_text(a, start, inside.height + 1, PLAIN, bytes_of(ticks.labels[i].text)) + 1;
    }
}

void axes_draw(struct area a, int gutter, const struct scale *x, enum tick_style x_style, const struct scale *y)
{
    const struct area inside = axes_inside(a, gutter);
    if (inside.width < 1 || inside.height < 1)
        return;
    draw_y_axis(a, inside, gutter, y);
    axes_draw_x(a, inside, gutter, x, x_style);
}

double frame_x(const struct dot_frame *f, double position)
{
    return (position * (f->across - 1) + 0.5) * f->drawing->width / f->across;
}

double frame_y(const struct dot_frame *f, const struct y_mapping *y, double value)
{
    return axes_dot_y(y, value) * f->drawing->height / f->down;
}

void frame_rule(const struct dot_frame *f, const struct scale *y, const struct ticks *ticks)
{
    const struct y_mapping mapping = y_mapping_for(y, f->down);
    drawing_start(f->drawing, SHAPE_RIBBON, (struct brush){rgba_of(0, RULE_OPACITY), 1});
    for (int i = 0; i < ticks->count; i++) {
        const double row = floor(frame_y(f, &mapping, ticks->at[i])) + 0.5;
        drawing_break_line(f->drawing);
        drawing_add(f->drawing, 0, row, row);
        drawing_add(f->drawing, f->drawing->width, row, row);
    }
}

struct dot_frame axes_frame(struct area inside, const struct scale *y)
{
    const struct dot_frame frame = {area_drawing(inside), inside.width * DOTS_ACROSS, inside.height * DOTS_DOWN};
    if (frame.drawing) {
        struct ticks ticks;
        y_ticks(y, inside.height + AXIS_ROWS, &ticks);
        frame_rule(&frame, y, &ticks);
    }
    return frame;
}
