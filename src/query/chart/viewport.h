/* Zooming, panning and moving a cursor along a plot that has been computed. */
#pragma once

#include "query/chart/plot.h"

struct viewport {
    bool zoomed;
    struct range window;
    bool follows; /* the window keeps to the end of the data as that grows */
    double end;   /* of the data, when the window was last placed */
    bool has_cursor;
    double cursor;
};

/* Keeps `anchor`, a position from 0 to 1 across the plot, where it is. A factor below 1 zooms in. */
void viewport_zoom(struct viewport *v, const struct plot *p, double factor, double anchor);
/* Shows the part between two positions, which may lie outside 0 to 1. */
void viewport_show(struct viewport *v, const struct plot *p, double from, double to);
/* Slides a window that follows. Returns whether it moved. */
bool viewport_follow(struct viewport *v, const struct plot *p);

/* Pans to keep it in sight. */
void viewport_put_cursor(struct viewport *v, const struct plot *p, double x);
/* These put the cursor on a point of the focused curve, and pan to keep it in sight. */
void viewport_place_cursor(struct viewport *v, const struct plot *p, double x);
/* Moves by a share of the width, or to the next point if that is farther. */
void viewport_move_cursor(struct viewport *v, const struct plot *p, double share);
