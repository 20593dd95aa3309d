/* Paints histograms over time, as a heat map or as percentile bands. */
#pragma once

#include "draw/theme.h"
#include "query/chart/scale.h"
#include "query/histogram/histogram_history.h"

struct history_chart {
    const struct histogram_history *history;
    uint64_t first_entry; /* its first histogram's position in the series */
    bool by_entry;        /* x is that position, from 1, rather than the step */
    double from, to;      /* the x to show */
    double cursor;
    bool bands;
    bool log_heat;
    bool clipped; /* the value axis leaves out the far tails */

    /* Set by drawing. */
    struct area inside;
    struct scale x;
};

void history_chart_draw(struct area a, struct history_chart *chart);
/* Explains the colours, at the right of the row if there is room. */
void history_chart_key(struct area *row, bool bands);
