/* Paints a plot: axes, curves, marks for what cannot be drawn, the cursor and the legend. */
#pragma once

#include "draw/theme.h"
#include "query/chart/plot.h"

struct chart_cursor {
    bool shown;
    double x;
};

/* Computes the plot to fit and paints it, with up to `legend_rows` of legend. Returns where the data went. */
struct area chart_draw(struct area a, struct plot *plot, struct plot_cache *cache, struct chart_cursor cursor,
                       int legend_rows);
/* Writes the tag along a title row, or the key to the line styles if there are several. */
void chart_name(struct area *title, const struct plot *plot);
/* Writes the settings that are in force along a title row, after chart_draw. */
void chart_describe(struct area *title, const struct plot *plot, bool with_smoothing);
