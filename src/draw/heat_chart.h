/* Paints a family of tags as a heat map: a row for each, against the x axis of a plot. */
#pragma once

#include "draw/chart.h"
#include "query/chart/heat_map.h"
#include "query/chart/tag_families.h"

struct heat_chart {
    const struct tag_family *family;
    const struct series *const *members;
    const struct plot *plot; /* placed; it gives the x axis */
    struct chart_cursor cursor;
    double deadline;

    /* Set by heat_chart_draw. */
    struct area inside;
    bool unfinished;
};

/* Brings the map up to date, and paints it with its axes and its key. */
void heat_chart_draw(struct area a, struct heat_chart *c, struct heat_map *map);
