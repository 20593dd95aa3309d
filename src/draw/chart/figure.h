/* Charts as one SVG file for a report: side by side on white, each with its title and labelled axes, over one legend.
 */
#pragma once

#include "query/chart/plot.h"

#define SHARED_NAMES_NOTE "The full names are like "

struct figure_entry {
    const struct name *text;
    uint32_t colour;
    uint8_t line;
    bool banded;
};

struct figure {
    int chart_width, chart_height; /* in pixels */

    VEC(struct buffer) charts;
    VEC(struct figure_entry) legend;
    struct map listed;        /* the texts of the legend */
    const struct name *title; /* NULL if there are several charts */
    unsigned marks;           /* the kinds that are drawn, as bits */
};

/* Takes each chart's size in pixels, or 0 for a default that depends on `count`. */
struct figure figure_start(size_t count, int width, int height);
/* Computes the plot, which must have curves, however long that takes. */
void figure_add(struct figure *f, struct plot *plot, struct plot_cache *cache);
/* Appends the file, and frees the figure. `shared` is what the labels leave out of the names, or NULL. */
void figure_finish(struct figure *f, const struct name *shared, struct buffer *out);
