#include "draw/picture.h"

#include <math.h>

enum { SAMPLES_ACROSS = 6 };

double picture_fit(double width, double height, int columns, int rows)
{
    const double scale = fmin(MAX(columns, 1) / width, MAX(rows, 1) * PIXELS_DOWN / height);
    return scale >= 1 ? floor(scale) : scale;
}

int picture_columns(double width, double scale)
{
    return (int)CLAMP(round(width * scale), 1, INT32_MAX / 4);
}

int picture_rows(double height, double scale)
{
    return (picture_columns(height, scale) + PIXELS_DOWN - 1) / PIXELS_DOWN;
}

/* The picture's pixels, along one axis, beneath one of the screen's. */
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

void picture_draw(struct area a, const struct picture *p, double scale, struct picture_focus focus)
{
    const struct pixels pixels = pixels_start(a);
    const int width = picture_columns(p->width, scale);
    const int height = picture_columns(p->height, scale);
    const int left = (int)(focus.x * MAX(width - pixels.width, 0));
    const int top = (int)(focus.y * MAX(height - pixels.height, 0));
    for (int y = 0; y < MIN(height, pixels.height); y++) {
        const struct pixel_range down = pixel_range_at(top + y, height, p->height);
        for (int x = 0; x < MIN(width, pixels.width); x++)
            pixels_set(&pixels, x, y, blend(p, pixel_range_at(left + x, width, p->width), down));
    }
    pixels_finish(&pixels, RAMP_FINE);
}
