/* Samples side by side, a page at a time. Valid from one drawing until the next sync. */
#pragma once

#include "draw/picture.h"
#include "ui/media/decoded_media.h"
#include "ui/media/viewer.h"

/* What one series contributes: a tile for each sample, or one that says why there is none. */
struct gallery_entry {
    const struct series *series;
    const struct cached_entry *cached; /* NULL while it is being read */
    size_t first_sample, tiles;
};

struct tile {
    const struct gallery_entry *entry;
    size_t position;                   /* among its entry's samples */
    const struct decoded_item *sample; /* or NULL */
};

struct gallery {
    const struct run_selection *runs; /* for their labels and colours */
    struct gallery_entry entries[MOST_PEERS];
    size_t len, tiles;
    size_t selected; /* a tile */
    bool by_run;     /* the entries are runs, rather than one run's tags */

    /* Set by drawing. */
    struct area area;
    int columns, rows, tile_width, tile_height;
    size_t first_shown;
};

/* A gallery by run takes only `sample`, or the last one. `sample` becomes the selected tile if `selected`. */
void gallery_add(struct gallery *g, const struct series *s, const struct cached_entry *p, size_t sample, bool selected);
struct tile gallery_tile(const struct gallery *g, size_t index);
void gallery_draw(struct gallery *g, struct area a);
/* The tile at a place on the canvas; false if there is none. */
bool gallery_find(const struct gallery *g, int x, int y, size_t *index);
/* Fills the area with a tile's picture, enlarged `zoom` times, or with words in its place. */
void tile_draw(struct tile tile, struct area a, double zoom, struct picture_focus focus);
