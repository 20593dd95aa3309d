/* Writes the elements of an SVG file. */
#pragma once

#include "base/buffer.h"
#include "draw/vector/drawing.h"

/* Appends the shapes, cut off at the drawing's edges, with its top left at a place. A bitmap is left out. */
void svg_drawing(struct buffer *out, const struct drawing *d, int x, int y);
/* Appends any bytes as character data, escaped as they are on the screen. */
void svg_escape(struct buffer *out, struct bytes text);
