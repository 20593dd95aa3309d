/* Everything about a chart that is arithmetic: its scales, and each curve reduced to strokes. */
#pragma once

#include "model/model.h"
#include "query/trace.h"

enum x_axis { X_STEP, X_RELATIVE, X_CLOCK, X_AXIS_COUNT };

enum clipping {
    CLIP_RUNAWAYS, /* leave out of the y range only the curves that would flatten most of the others */
    CLIP_OUTLIERS, /* keep the middle 90% of the values */
    CLIP_NOTHING,
    CLIPPING_COUNT,
};

#define DEFAULT_SMOOTHING 0.6
#define MOST_SMOOTHING 0.999

struct plot_settings {
    enum x_axis axis;
    bool log_x, log_y;
    double smoothing;
    enum clipping clipping;
    bool zoomed;
    struct range window; /* of x, if zoomed */
};

struct curve {
    /* Given by the caller. */
    const struct series *series;
    const struct name *label;
    uint32_t colour;
    bool focused;

    /* Set by plot_compute, and valid until the model or the cache changes. */
    const struct chain *points;
    struct abscissa abscissa;
    const struct trace *trace, *superseded; /* the latter is NULL if no point is */
    const struct smoothing *smoothing;      /* NULL if the curve is not smoothed */
};

struct plot {
    VEC(struct curve) curves;
    struct plot_settings settings;

    /* Set by plot_compute. */
    enum x_axis axis;   /* time, where steps were asked for but never advance */
    struct range whole; /* of x, over all points */
    struct scale x, y;
    int columns;
    int gutter;      /* kept for the painter, as its next first guess */
    bool clipped;    /* some current value lies outside y */
    bool unfinished; /* smoothing ran out of time; compute again for the rest */
};

/* Keeps traces and smoothing between frames. A zeroed one is empty. */
struct plot_cache {
    struct map entries;
    uint64_t frame;
    double deadline;
};

/* Starts a frame whose slow work must end by a clock_steady deadline, and drops what the last frame did not use. */
void plot_cache_start_frame(struct plot_cache *cache, double deadline);
void plot_cache_free(struct plot_cache *cache);

void plot_compute(struct plot *p, struct plot_cache *cache, int columns);
/* The focused curve, else the first; NULL if there are none. */
const struct curve *plot_focus(const struct plot *p);
double curve_x(const struct curve *c, uint64_t index);

/* The line that stands for a curve: the smoothed one if there is one. */
static inline const strokes *curve_line(const struct curve *c)
{
    return c->smoothing ? &c->trace->smoothed : &c->trace->raw;
}
