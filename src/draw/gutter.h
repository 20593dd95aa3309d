/* The edges between the rows of a list, drawn beside it in lanes as a history of commits is, a line for each row:
 *
 *     ●      A lane carries one row's output down to the last row that takes it.
 *     ├─●    A horizontal line always runs into the row's dot, from each lane that it joins,
 *     ├─│─●  and passes under the others.
 *     ●─┴─╯
 *     ■      Nothing leads down from a square.
 *
 * When the lanes run out, the edges that reach furthest move to a margin on the right, where they share one dotted
 * line. There → marks a row that sends such an edge, ← one that takes it, and ↔ one that does both. */
#pragma once

#include "base/buffer.h"
#include "data/row_inputs.h"

enum { GUTTER_FEWEST_LANES = 2, GUTTER_MOST_LANES = 12 };

/* A zeroed one is empty. */
struct gutter {
    uint8_t *cells;
    size_t stride;
    int lanes; /* that are used */
    bool has_margin;
};

/* Takes time in proportion to the rows and their inputs. `most_lanes` is brought within the bounds above. */
void gutter_build(struct gutter *g, const struct row_inputs *rows, size_t count, int most_lanes);
void gutter_free(struct gutter *g);

/* In columns. */
int gutter_width(const struct gutter *g);
/* The symbol in one column of a row. Like all our symbols, it has a look-alike in ASCII. */
const char *gutter_symbol(const struct gutter *g, size_t row, int column);
bool gutter_is_dot(const struct gutter *g, size_t row, int column);
void gutter_text(struct buffer *out, const struct gutter *g, size_t row);
