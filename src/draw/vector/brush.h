/* The colours of cells, and the weights of lines, for drawings. */
#pragma once

#include "draw/vector/drawing.h"

#define THIN_LINE 1.0
#define USUAL_LINE 1.6
#define THICK_LINE 2.4
#define BAND_OPACITY 0.22

/* One of the 256 colours. The terminal's own, 0, becomes a grey that shows on any background. */
struct rgba rgba_of(uint8_t colour, double opacity);
/* `width` is in the drawing's units. */
struct brush brush_of(const struct drawing *d, uint8_t colour, double opacity, double width);
