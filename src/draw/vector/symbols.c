#include "draw/vector/symbols.h"

#include <math.h>

#define RADIUS 5.0 /* in the drawing's units */
#define LINE_WIDTH 1.6

/* Corners round a circle, of which every other may lie further in. */
static const struct outline {
    int corners;
    double turn; /* to the first corner, clockwise from the top */
    double outer, inner;
} outlines[] = {
    [SYMBOL_DISC] = {12, 0, 0.8, 0.8},   [SYMBOL_SQUARE] = {4, 0.125, 1, 1}, [SYMBOL_UP] = {3, 0, 1.1, 1.1},
    [SYMBOL_DIAMOND] = {4, 0, 1, 1},     [SYMBOL_DOWN] = {3, 0.5, 1.1, 1.1}, [SYMBOL_STAR] = {10, 0, 1.15, 0.5},
    [SYMBOL_LEFT] = {3, 0.75, 1.1, 1.1}, [SYMBOL_RING] = {12, 0, 0.7, 0.7},
};

enum symbol symbol_of_run(uint32_t colour)
{
    return (enum symbol)(colour % SYMBOL_CROSS);
}

static void add_segment(struct drawing *d, double x0, double y0, double x1, double y1)
{
    drawing_break_line(d);
    drawing_add(d, x0, y0, y0);
    drawing_add(d, x1, y1, y1);
}

void symbol_draw(struct drawing *d, enum symbol symbol, struct rgba colour, double x, double y)
{
    const double radius = RADIUS * d->unit;
    const double arm = 0.7 * radius;
    const bool filled = symbol < SYMBOL_CROSS;
    x = CLAMP(x, radius, d->width - radius);
    y = CLAMP(y, radius, d->height - radius);
    drawing_start(d, filled ? SHAPE_POLYGON : SHAPE_RIBBON,
                  (struct brush){colour, filled ? 0 : (float)(LINE_WIDTH * d->unit)});
    if (symbol == SYMBOL_CROSS) {
        add_segment(d, x - arm, y - arm, x + arm, y + arm);
        add_segment(d, x - arm, y + arm, x + arm, y - arm);
    } else if (symbol == SYMBOL_ARROW_UP || symbol == SYMBOL_ARROW_DOWN) {
        const double ahead = symbol == SYMBOL_ARROW_UP ? -0.8 * radius : 0.8 * radius;
        add_segment(d, x, y + ahead, x, y - ahead);
        add_segment(d, x, y + ahead, x - arm, y);
        add_segment(d, x, y + ahead, x + arm, y);
    }
    const struct outline *const o = &outlines[symbol];
    for (int i = 0; o->corners && i < o->corners + !filled; i++) {
        const double angle = 2 * M_PI * (o->turn + (double)i / o->corners);
        const double reach = radius * (i % 2 ? o->inner : o->outer);
        drawing_add(d, x + reach * sin(angle), y - reach * cos(angle), y - reach * cos(angle));
    }
}
