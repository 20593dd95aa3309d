/* The chart of the selected tag, with its zoom and cursor. */
#pragma once

#include "draw/chart.h"
#include "draw/chart/figure.h"
#include "query/chart/heat_map.h"
#include "query/chart/viewport.h"
#include "ui/scalars/scalars.h"

struct chart_pane {
    struct pane pane;
    const struct chart_subject *subject;
    struct plot plot;
    struct viewport viewport;
    enum x_measure viewport_axis; /* what the viewport's numbers are in */
    const struct name *viewport_tag;
    struct area inside;
    struct heat_map heat_map;
    /* The step under the cursor, which is found again only when the cursor or the run changes. */
    struct instant instant;
    double instant_cursor;
    const struct name *instant_run;
    int pressed_at;      /* the column where a drag began, or -1 */
    enum action seeking; /* the key whose search for a spike is in progress, or ACT_NONE */
    uint64_t sought_to;
    const struct name *troubled_run; /* whose findings the cursor is going through */
    size_t troubles_shown;
    struct field step_field;
    double wanted_step; /* as typed there; NaN once the cursor is on it */
};

/* Sets the x scale of `plot`, which must have curves, and moves the zoom and the cursor as keys and new points ask. */
void chart_pane_settle(struct chart_pane *c);
/* Call after chart_pane_settle. */
void chart_pane_show(struct chart_pane *c, struct area a, int legend_rows);

/* Finishes a figure, and saves it under a name from the logs. */
void chart_save(struct ui_state *ui, struct figure *figure, struct bytes name);

static inline struct chart_cursor chart_pane_cursor(const struct chart_pane *c)
{
    return (struct chart_cursor){c->viewport.has_cursor, c->viewport.cursor};
}

/* In chart_jumps.c. The last two need a plot with curves. */
void chart_jumps_init(struct chart_pane *c);
bool chart_jump(struct chart_pane *c, enum action action);
/* Goes on with a jump that is under way. Returns whether the cursor moved. */
bool chart_continue_jump(struct chart_pane *c);
