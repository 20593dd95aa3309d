/* How layers look in a list: the gutter, the name, and a table of other columns. */
#pragma once

#include "draw/gutter.h"
#include "graph/layers/layer_rows.h"
#include "ui/graph/graph_feeds.h"
#include "ui/pane.h"

enum { MOST_LAYER_COLUMNS = 8 };

/* Set the first five and call layer_table_measure, and again when any of them changes. */
struct layer_table {
    const struct layer_rows *rows;
    const struct gutter *gutter; /* empty while the rows are sorted */
    enum layer_measure share_of;
    bool is_sorted;                   /* by `share_of` */
    const struct layer_range *ranges; /* of each layer; may be NULL */

    struct bytes prefix;
    int name_width, widths[MOST_LAYER_COLUMNS]; /* that they would like; 0 for a column with nothing in it */
};

/* Looks only at the rows from `first` to `end`. */
void layer_table_measure(struct layer_table *t, size_t first, size_t end);
void layer_table_draw_headings(const struct layer_table *t, struct area row);
void layer_table_draw_row(const struct layer_table *t, size_t index, struct area row);

/* A layer's name, or a block's prefix. */
struct bytes layer_row_name(const struct layers *l, const struct layer_row *row);
