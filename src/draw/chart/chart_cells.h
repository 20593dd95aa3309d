/* Paints the parts of a chart in characters. The plot has a column for each dot. */
#pragma once

#include "draw/chart/chart_parts.h"

/* `cursor` is in the plot's columns, or NaN. Restarts are left to the caller, who has the axis. */
void chart_paint_cells(struct area inside, const struct chart_look *look, const chart_marks *marks, double cursor,
                       struct backdrop *kept);
