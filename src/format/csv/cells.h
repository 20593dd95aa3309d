/* The cells of a line of CSV, and the numbers in them as scripts and spreadsheets write them. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct cells {
    VEC(struct bytes) each; /* trimmed; they borrow from the line, or last until the next call */
    struct arena unquoted;
};

/* False if a quote is still open at the end. It stops one cell past the limit on columns. */
bool cells_split(struct cells *cells, struct bytes line, uint8_t separator);
/* For a row with too many cells: a separator within brackets does not end a cell. Such a cell keeps only its first
 * piece. */
void cells_join_brackets(struct cells *cells);
void cells_free(struct cells *cells);

enum decimal_mark { MARK_UNKNOWN, MARK_POINT, MARK_COMMA };

enum cell_kind {
    CELL_EMPTY, /* or NA and its like */
    CELL_NUMBER,
    CELL_TEXT,
    CELL_AMBIGUOUS, /* such as 1,234 */
};

/* What is inside tensor(0.5, device='cuda:0'), np.float64(0.5) or [0.5]; else the cell itself. */
struct bytes cell_unwrap(struct bytes cell);
enum cell_kind cell_read(struct bytes cell, enum decimal_mark mark, double *out);
/* The decimal mark that the file must be using, as far as this cell shows. */
enum decimal_mark cell_mark(struct bytes cell);
