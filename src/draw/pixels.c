#include "draw/pixels.h"

enum { UPPER_HALF = 0x2580, LOWER_HALF = 0x2584, DENSITIES = 256 };

/* From dark to light, in an order that colour-blind eyes see too. */
static const uint8_t heat_colours[] = {53, 54, 55, 61, 25, 31, 30, 36, 35, 71, 77, 113, 149, 185, 220, 226};

struct pixel heat_pixel(double share)
{
    const size_t level = (size_t)CLAMP(share * UINT8_MAX, 0.0, UINT8_MAX);
    return (struct pixel){heat_colours[level * COUNT_OF(heat_colours) / (UINT8_MAX + 1)], (uint8_t)level};
}

struct pixels pixels_start(struct area a)
{
    const int height = a.height * PIXELS_DOWN;
    return (struct pixels){a, a.width, height, xcalloc((size_t)a.width * (size_t)height, sizeof(struct pixel))};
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

void pixels_finish(const struct pixels *p, enum ramp ramp)
{
    for (int y = 0; y < p->area.height; y++) {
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
