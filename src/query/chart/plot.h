/* Everything about a chart that is arithmetic: its scales, and each curve reduced to strokes. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"
#include "query/chart/restart.h"
#include "query/chart/trace.h"

enum x_measure { X_STEP, X_RELATIVE, X_CLOCK, X_TAG /* never in settings, which use x_tag instead */ };
enum band { BAND_DEVIATION, BAND_RANGE, BAND_NONE, BAND_COUNT };

enum clipping {
    CLIP_DIVERGED, /* leave out of the y range what has diverged */
    CLIP_OUTLIERS, /* keep the middle 90% of the values */
    CLIP_NOTHING,
    CLIPPING_COUNT,
};

#define AUTO_SMOOTHING (-1.0) /* each curve gets the weight that suits its density */
#define MOST_SMOOTHING 0.999

struct fixed_range {
    bool is_set;
    double lo, hi; /* either may be NaN, which leaves that end to the curves */
};

struct plot_settings {
    enum x_measure axis;
    const struct name *x_tag; /* instead of `axis`; may be NULL */
    bool steps_chosen;        /* otherwise a declared tag replaces X_STEP; curves_choose puts it in x_tag */
    bool log_x, log_y;
    bool paired; /* validation goes beside training */
    enum band band;
    double smoothing; /* a weight, or AUTO_SMOOTHING */
    enum clipping clipping;
    struct fixed_range y_range;
    bool zoomed;
    struct range window; /* of x, if zoomed */
    bool widened;
    struct range at_least; /* what x covers, if widened, so that charts side by side agree */
};

struct curve {
    /* Given by the caller. */
    const struct series *series;
    const struct name *label;
    uint32_t colour;
    bool focused;
    uint8_t line;                      /* its style, as a position in the plot's `lines` */
    size_t first_member, member_count; /* if the curve is a group */

    /* Set by plot_compute, and valid until the model or the cache changes. */
    const struct chain *points;
    struct x_axis x_axis;
    const struct trace *trace, *superseded; /* `superseded` is NULL if there are no such points */
    const struct smoothing *smoothing;      /* NULL if the curve is not smoothed */
    const struct restarts *restarts;
    bool leads;      /* of several curves, it has ended best */
    bool is_clipped; /* it has diverged, so the y range omits part of it to keep the others readable */
    uint64_t stamp;  /* changes with its traces; 0 for a group, and for a series that has grown recently */
};

struct plot {
    struct plot_settings settings;

    /* Set by curves_choose. */
    VEC(struct curve) curves, members;
    VEC(const struct name *) lines; /* what each line style denotes */
    const struct name *main_tag;
    const struct run *baseline;      /* may be NULL */
    size_t left_out, without_x;      /* series omitted: beyond the limit, and with no place on the x axis */
    bool unplaced;                   /* placing points against x_tag ran out of time */
    size_t lacking;                  /* shown runs that have none of its metrics */
    size_t without_times;            /* series left off a time axis because their logs record no wall times */
    bool untimed;                    /* no series has wall times */
    bool numbered;                   /* some series has neither steps nor times, and is plotted by point index */
    VEC(const struct name *) merged; /* the tags, by colour, if there are several; `lines` then tells runs apart */
    bool has_last_visit;             /* these three are set by the caller */
    int64_t last_visit;              /* the step that the focused run had reached */
    size_t tags_left_out;

    int rows, dots_in_row; /* of text, on which the y ticks must fall; set by the painter, if it has any */
    bool steady; /* the scales end at rounder values, and so move less often as runs grow; set by the painter */

    /* Set by plot_compute. */
    enum x_measure axis; /* not the one asked for, if steps never advance or times are not known */
    struct range whole;  /* of x, over all points */
    struct scale x, y;
    int columns;
    double weight; /* the greatest that any curve is smoothed with */
    int gutter;    /* kept for the painter, as its next first guess */
    struct backdrop {
        uint64_t key;
        struct buffer dots;
    } backdrop;      /* also for the painter: a cached picture of the curves that are not changing */
    bool clipped;    /* some current value lies outside y */
    bool unfinished; /* smoothing ran out of time; compute again for the rest */
};

/* Keeps traces and smoothing between frames. A zeroed one is empty. */
struct plot_cache {
    struct map entries;
    uint64_t frame, stamps;
    double deadline;
    bool out_of_time;
};

/* Starts a frame whose slow work must end by a clock_steady deadline, and drops what the last frame did not use. */
void plot_cache_start_frame(struct plot_cache *cache, double deadline);
void plot_cache_free(struct plot_cache *cache);

/* The first part of plot_compute: sets `axis`, `whole` and `x`. */
void plot_place(struct plot *p, struct plot_cache *cache);
void plot_compute(struct plot *p, struct plot_cache *cache, int columns);
void plot_free(struct plot *p);
/* The focused curve, else the first; NULL if there are none. */
const struct curve *plot_focus(const struct plot *p);
enum tick_style x_measure_ticks(enum x_measure axis);
double curve_x(const struct curve *c, uint64_t index);

/* The curve's main line: a group's mean, or else the smoothed line if there is one. */
static inline const strokes *curve_line(const struct curve *c)
{
    return c->smoothing || c->member_count ? &c->trace->smoothed : &c->trace->raw;
}
