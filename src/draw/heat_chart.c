#include "draw/heat_chart.h"

#include "base/text.h"
#include "draw/axes.h"
#include "draw/pen.h"
#include "draw/pixels.h"
#include "draw/theme.h"

#include <math.h>

static struct bytes label_of(const struct heat_chart *c, size_t member)
{
    return tag_family_part(c->family, c->members[member]->tag);
}

static int gutter_for(const struct heat_chart *c, int width)
{
    enum { MEASURED = 200 };
    int widest = 0;
    for (size_t i = 0; i < c->family->count; i += c->family->count / MEASURED + 1)
        widest = MAX(widest, text_width(label_of(c, i)));
    return MAX(MIN(widest + 3, width / 3), USUAL_GUTTER);
}

/* The row at a height of the grid. Rows get whole cells if there are enough of those, so that the labels line up. */
static size_t row_at(const struct heat_map *map, int cells, int grid_height, int y)
{
    const int64_t rows = map->frame.rows;
    return (size_t)(rows <= cells ? y / (grid_height / cells) * rows / cells : y * rows / grid_height);
}

static double cell_at(const struct heat_map *map, size_t row, int x)
{
    return map->cells.at[row * (size_t)map->frame.columns + (size_t)x];
}

static void paint_cells(const struct heat_chart *c, const struct heat_map *map, struct scale shared,
                        struct pixel_grid grid)
{
    const struct pixels pixels = pixels_start_on(c->inside, grid);
    for (int y = 0; y < pixels.height; y++) {
        const size_t row = row_at(map, c->inside.height, grid.height, y);
        struct pixel *const line = &pixels.at[(size_t)y * (size_t)pixels.width];
        if (y && row == row_at(map, c->inside.height, grid.height, y - 1)) {
            memcpy(line, line - pixels.width, (size_t)pixels.width * sizeof *line);
            continue;
        }
        const struct scale scale =
            c->family->numbered ? shared : heat_map_scale(map, row, row + 1, c->plot->settings.log_y);
        for (int x = 0, bad_until = -1; x < pixels.width; x++) {
            const double value = cell_at(map, row, x);
            if (isfinite(value)) {
                line[x] = heat_pixel(scale_position(&scale, value));
                bad_until = -1;
            } else if (isinf(value) && grid.real) {
                /* There is no room for crosses, so a stretch of NaNs is a red line. */
                for (bad_until = bad_until < 0 ? x : bad_until; bad_until <= x; bad_until++)
                    line[bad_until] = (struct pixel){COLOUR_BAD};
            }
        }
    }
    pixels_finish(&pixels, RAMP_SHADES);
    for (int y = 0; !grid.real && y < grid.height; y++)
        for (int x = 0; x < grid.width; x++)
            if (isinf(cell_at(map, row_at(map, c->inside.height, grid.height, y), x)))
                area_text(c->inside, x, y / PIXELS_DOWN, BAD, bytes_of("✕"));
}

static void write_labels(struct area gutter, const struct heat_chart *c, const struct heat_map *map)
{
    size_t previous = SIZE_MAX;
    for (int y = 0; y < c->inside.height; y++) {
        const size_t row = row_at(map, c->inside.height, c->inside.height, y);
        const struct bytes text = label_of(c, heat_map_first(map, row));
        struct area line = area_row(gutter, y);
        pen_right(&line, 2, FAINT, row == previous ? "│" : "┤");
        struct area label = area_take_right(&line, text_width(text));
        if (row != previous)
            pen_name(&label, PLAIN, text, NULL);
        previous = row;
    }
}

static void write_key(struct area row, const struct heat_chart *c, const struct heat_map *map, struct scale scale)
{
    enum { KEY_WIDTH = 16 };
    const bool shared = c->family->numbered;
    pen_printf(&row, PLAIN, " %s ", shared ? human_real(scale.lo, 3).text : "low");
    const struct pixels key = pixels_start(area_take_left(&row, KEY_WIDTH));
    for (int i = 0; i < KEY_WIDTH * PIXELS_DOWN; i++)
        pixels_set(&key, i % KEY_WIDTH, i / KEY_WIDTH, heat_pixel((i % KEY_WIDTH + 0.5) / KEY_WIDTH));
    pixels_finish(&key, RAMP_SHADES);
    pen_printf(&row, PLAIN, " %s", shared ? human_real(scale.hi, 3).text : "high");
    pen_puts(&row, FAINT, !shared ? "  each row to its own range" : scale.log ? "  log scale" : "");
    if (shared && isfinite(map->peak.value)) {
        pen_puts(&row, FAINT, "  highest: ");
        pen_name(&row, PLAIN, name_bytes(c->members[map->peak.index]->tag), NULL);
    }
}

void heat_chart_draw(struct area a, struct heat_chart *c, struct heat_map *map)
{
    const struct area key = area_take_bottom(&a, 1);
    const int gutter = gutter_for(c, a.width);
    const struct plot *const plot = c->plot;
    c->inside = axes_inside(a, gutter);
    if (c->inside.width < 2 || c->inside.height < 1)
        return;
    const struct pixel_grid grid = pixel_grid_for(c->inside);
    const struct heat_frame frame = {c->family->name, plot->axis, plot->x, grid.width, grid.height};
    c->unfinished = !heat_map_update(map, c->members, c->family->count, frame, c->deadline);
    const struct scale scale = heat_map_scale(map, 0, (size_t)map->frame.rows, plot->settings.log_y);

    paint_cells(c, map, scale, grid);
    write_labels(area_part(a, 0, 0, gutter, c->inside.height), c, map);
    axes_draw_x(a, c->inside, gutter, &plot->x, x_measure_ticks(plot->axis));
    write_key(key, c, map, scale);
    /* On the axis, where it hides no cell. */
    const double at = scale_position(&plot->x, c->cursor.x);
    if (c->cursor.shown && at >= 0 && at <= 1)
        area_text(a, gutter + (int)(at * (c->inside.width - 1) + 0.5), c->inside.height, ACCENT, bytes_of("▲"));
}
