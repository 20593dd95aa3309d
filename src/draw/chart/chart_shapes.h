/* Draws the parts of a chart as shapes, which fill a drawing. */
#pragma once

#include "draw/axes.h"
#include "draw/chart/chart_parts.h"
#include "draw/vector/drawing.h"

/* `cursor` is in the plot's columns, or NaN. */
void chart_draw_shapes(const struct dot_frame *frame, const struct chart_look *look, const chart_marks *marks,
                       double cursor);
