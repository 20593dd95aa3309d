/* The symbols of charts as shapes, for drawings, which cannot hold characters. */
#pragma once

#include "draw/vector/drawing.h"

/* The first are those of run_symbol, in its order. */
enum symbol {
    SYMBOL_DISC,
    SYMBOL_SQUARE,
    SYMBOL_UP,
    SYMBOL_DIAMOND,
    SYMBOL_DOWN,
    SYMBOL_STAR,
    SYMBOL_LEFT,
    SYMBOL_CROSS,
    SYMBOL_ARROW_UP,
    SYMBOL_ARROW_DOWN,
    SYMBOL_RING
};

enum symbol symbol_of_run(uint32_t colour);
/* Around a place in pixels, or as near to it as keeps the whole symbol in the drawing. */
void symbol_draw(struct drawing *d, enum symbol symbol, struct rgba colour, double x, double y);
