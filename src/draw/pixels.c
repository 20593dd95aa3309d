#include "draw/pixels.h"
#include "draw/vector/brush.h"

enum { UPPER_HALF = 0x2580, LOWER_HALF = 0x2584, DENSITIES = 256 };

/* From dark to light, in an order that colour-blind eyes see too. */
static const uint8_t heat_colours[] = {53, 54, 55, 61, 25, 31, 30, 36, 35, 71, 77, 113, 149, 185, 220, 226};

struct pixel heat_pixel(double share)
{
    const size_t level = (size_t)CLAMP(share * UINT8_MAX, 0.0, UINT8_MAX);
    return (struct pixel){heat_colours[level * COUNT_OF(heat_colours) / (UINT8_MAX + 1)], (uint8_t)level};
}

struct pixel_grid pixel_grid_for(struct area a)
{
    enum { GRAIN = 2, MOST_ACROSS = 5, MOST_DOWN = 10 };
    if (!area_has_pixels(a))
        return (struct pixel_grid){a.width, a.height * PIXELS_DOWN};
    const struct pixel_support *const p = &a.canvas->pixels;
    return (struct pixel_grid){a.width * CLAMP(p->cell_width / GRAIN, 1, MOST_ACROSS),
                               a.height * CLAMP(p->cell_height / GRAIN, PIXELS_DOWN, MOST_DOWN), true};
}

struct pixels pixels_start_on(struct area a, struct pixel_grid grid)
{
    return (struct pixels){a, grid.width, grid.height,
                           xcalloc((size_t)grid.width * (size_t)grid.height, sizeof(struct pixel)),
                           grid.real ? area_drawing(a) : NULL};
}

struct pixels pixels_start(struct area a)
{
    return pixels_start_on(a, (struct pixel_grid){a.width, a.height * PIXELS_DOWN});
}

static struct pixel *pixel_at(const struct pixels *p, int x, int y)
{
    return &p->at[(size_t)y * (size_t)p->width + (size_t)x];
}

void pixels_set(const struct pixels *p, int x, int y, struct pixel pixel)
{
    if (x >= 0 && y >= 0 && x < p->width && y < p->height)
        *pixel_at(p, x, y) = pixel;
}

static void paint_colours(struct area a, int x, int y, struct pixel upper, struct pixel lower)
{
    if (lower.colour) /* many fonts leave a gap above the upper half, through which the background shows */
        area_set(a, x, y, LOWER_HALF, (struct style){lower.colour, upper.colour, 0});
    else
        area_set(a, x, y, UPPER_HALF, (struct style){.fg = upper.colour});
}

static void paint_ramp(struct area a, int x, int y, struct pixel upper, struct pixel lower, enum ramp ramp)
{
    static const char fine[] = " .:-=+*#%@";
    static const char *const shades[] = {"·", "░", "▒", "▓", "█"};
    static const char plain_shades[] = ".:+#@";
    const struct pixel denser = !upper.colour || lower.density > upper.density ? lower : upper;
    /* In ASCII with colours, a cell is one block of colour. */
    const struct style style = a.canvas->colours >= 256 ? (struct style){denser.colour, denser.colour, 0} : PLAIN;
    const size_t mean = upper.colour && lower.colour ? (upper.density + lower.density) / 2U : denser.density;
    const size_t shade = denser.density * COUNT_OF(shades) / DENSITIES;
    if (ramp == RAMP_FINE)
        area_set(a, x, y, (uint32_t)fine[mean * strlen(fine) / DENSITIES], style);
    else if (text_is_ascii())
        area_set(a, x, y, (uint32_t)plain_shades[shade], style);
    else
        area_text(a, x, y, style, bytes_of(shades[shade]));
}

static void paint_bitmap(const struct pixels *p)
{
    struct rgba colours[UINT8_MAX + 1] = {0};
    for (size_t i = 1; i < COUNT_OF(colours); i++)
        colours[i] = rgba_of((uint8_t)i, 1);
    struct rgba *const out = drawing_bitmap(p->drawing, p->width, p->height)->pixels;
    for (size_t i = 0; i < (size_t)p->width * (size_t)p->height; i++)
        out[i] = colours[p->at[i].colour];
}

void pixels_finish(const struct pixels *p, enum ramp ramp)
{
    if (p->drawing)
        paint_bitmap(p);
    for (int y = 0; !p->drawing && y < p->area.height; y++) {
        for (int x = 0; x < p->width; x++) {
            const struct pixel upper = *pixel_at(p, x, PIXELS_DOWN * y);
            const struct pixel lower = *pixel_at(p, x, PIXELS_DOWN * y + 1);
            if (!upper.colour && !lower.colour)
                continue;
            if (p->area.canvas->colours >= 256 && !text_is_ascii())
                paint_colours(p->area, x, y, upper, lower);
            else
                paint_ramp(p->area, x, y, upper, lower, ramp);
        }
    }
    free(p->at);
}
