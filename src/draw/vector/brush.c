#include "draw/vector/brush.h"

#include "draw/theme.h"

struct rgba rgba_of(uint8_t colour, double opacity)
{
    const struct rgb rgb = colour_to_rgb(colour ? colour : COLOUR_CROWD);
    return (struct rgba){rgb.red, rgb.green, rgb.blue, (uint8_t)(opacity * UINT8_MAX)};
}

struct brush brush_of(const struct drawing *d, uint8_t colour, double opacity, double width)
{
    return (struct brush){rgba_of(colour, opacity), (float)(width * d->unit)};
}
