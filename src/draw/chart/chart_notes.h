/* Marks on a chart's x axis where findings began, and where the selected run was at the last visit. */
#pragma once

#include "draw/canvas.h"
#include "query/chart/plot.h"

/* It shows only the findings that have been worked out. */
void chart_draw_notes(struct area axis, const struct plot *plot);
