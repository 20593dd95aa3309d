#include "draw/picture.h"

#include "draw/vector/drawing.h"

#include <math.h>

enum { SAMPLES_ACROSS = 6, EVEN_FROM_SCALE = 4 };

static struct pixel_support cell_of(struct area a)
{
    return area_has_pixels(a) ? a.canvas->pixels : (struct pixel_support){1, PIXELS_DOWN};
}

double picture_fit(struct area a, double width, double height, int columns, int rows)
{
    const double scale =
        fmin(MAX(columns, 1) * cell_of(a).cell_width / width, MAX(rows, 1) * cell_of(a).cell_height / height);
    return scale >= (area_has_pixels(a) ? EVEN_FROM_SCALE : 1) ? floor(scale) : scale;
}

double picture_cell_scale(struct area a)
{
    return cell_of(a).cell_width;
}

static int scaled(double side, double scale)
{
    return (int)CLAMP(round(side * scale), 1, INT32_MAX / 4);
}

int picture_columns(struct area a, double width, double scale)
{
    return (scaled(width, scale) - 1) / cell_of(a).cell_width + 1;
}

int picture_rows(struct area a, double height, double scale)
{
    return (scaled(height, scale) - 1) / cell_of(a).cell_height + 1;
}

/* The range of the picture's pixels, along one axis, that one screen pixel covers. */
struct pixel_range {
    size_t first, count;
};

static struct pixel_range pixel_range_at(int position, int screen_side, uint32_t side)
{
    const size_t first = (size_t)position * side / (size_t)screen_side;
    const size_t end = ((size_t)position + 1) * side / (size_t)screen_side;
    return (struct pixel_range){first, MAX(end - first, 1)};
}

static struct pixel blend(const struct picture *p, struct pixel_range across, struct pixel_range down)
{
    const size_t columns = CLAMP(across.count, 1, SAMPLES_ACROSS);
    const size_t rows = CLAMP(down.count, 1, SAMPLES_ACROSS);
    int red = 0;
    int green = 0;
    int blue = 0;
    for (size_t y = 0; y < rows; y++) {
        const struct rgb *const row = &p->pixels[(down.first + y * down.count / rows) * p->width + across.first];
        for (size_t x = 0; x < columns; x++) {
            const struct rgb sample = row[x * across.count / columns];
            red += sample.red;
            green += sample.green;
            blue += sample.blue;
        }
    }
    const int count = (int)(columns * rows);
    return (struct pixel){colour_from_rgb(red / count, green / count, blue / count),
                          (uint8_t)((3 * red + 6 * green + blue) / (10 * count))};
}

/* Copies the part that shows, since the drawing outlives the frame. */
static void draw_pixels(struct drawing *d, const struct picture *p, double scale, struct picture_focus focus)
{
    const int width = scaled(p->width, scale);
    const int height = scaled(p->height, scale);
    const double scale_x = (double)width / p->width;
    const double scale_y = (double)height / p->height;
    const double left = floor(focus.x * MAX(width - d->width, 0));
    const double top = floor(focus.y * MAX(height - d->height, 0));
    const size_t first_x = (size_t)(left / scale_x);
    const size_t first_y = (size_t)(top / scale_y);
    const size_t columns = MIN((size_t)(d->width / scale_x) + 2, p->width - first_x);
    const size_t rows = MIN((size_t)(d->height / scale_y) + 2, p->height - first_y);
    struct bitmap *const b = drawing_bitmap(d, (int)columns, (int)rows);
    *b = (struct bitmap){
        b->pixels, b->width, b->height, (double)first_x * scale_x - left, (double)first_y * scale_y - top,
        scale_x,   scale_y};
    for (size_t y = 0; y < rows; y++) {
        const struct rgb *const row = &p->pixels[(first_y + y) * p->width + first_x];
        for (size_t x = 0; x < columns; x++)
            b->pixels[y * columns + x] = (struct rgba){row[x].red, row[x].green, row[x].blue, UINT8_MAX};
    }
}

static void draw_blocks(struct area a, const struct picture *p, double scale, struct picture_focus focus)
{
    const struct pixels pixels = pixels_start(a);
    const int width = scaled(p->width, scale);
    const int height = scaled(p->height, scale);
    const int left = (int)(focus.x * MAX(width - pixels.width, 0));
    const int top = (int)(focus.y * MAX(height - pixels.height, 0));
    for (int y = 0; y < MIN(height, pixels.height); y++) {
        const struct pixel_range down = pixel_range_at(top + y, height, p->height);
        for (int x = 0; x < MIN(width, pixels.width); x++)
            pixels_set(&pixels, x, y, blend(p, pixel_range_at(left + x, width, p->width), down));
    }
    pixels_finish(&pixels, RAMP_FINE);
}

void picture_draw(struct area a, const struct picture *p, double scale, struct picture_focus focus)
{
    struct drawing *const d =
        area_drawing(area_part(a, 0, 0, picture_columns(a, p->width, scale), picture_rows(a, p->height, scale)));
    if (d)
        draw_pixels(d, p, scale, focus);
    else
        draw_blocks(a, p, scale, focus);
}

void picture_draw_centred(struct area a, const struct picture *p, double zoom, struct picture_focus focus)
{
    const double scale = zoom * picture_fit(a, p->width, p->height, a.width, a.height);
    const int left = (a.width - picture_columns(a, p->width, scale)) / 2;
    const int top = (a.height - picture_rows(a, p->height, scale)) / 2;
    picture_draw(area_part(a, left, top, a.width, a.height), p, scale, focus);
}
