/* A grid of character cells. Everything is painted here first; the terminal, or a report, then copies it out. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

enum attribute { BOLD = 1, DIM = 2, REVERSE = 4, UNDERLINE = 8 };

struct style {
    uint8_t fg, bg;     /* of the 256 colours; 0 for the terminal's own */
    uint8_t attributes; /* a set of enum attribute */
};

struct cell {
    uint32_t glyph; /* 0 in the right half of a wide glyph */
    uint32_t mark;  /* a combining character, or 0 */
    struct style style;
    uint8_t inset; /* the inset shown here, counted from 1; painting the cell removes it */
};

struct drawing;

/* A rectangle of cells that shows real pixels. */
struct inset {
    int x, y, width, height;
    struct drawing *drawing;
};

/* Zeroed if the destination has no pixels. */
struct pixel_support {
    int cell_width, cell_height;
    uint8_t most_insets;
};

struct canvas {
    int width, height;
    int colours; /* that the destination has: 0, 8 or 256 */
    struct pixel_support pixels;
    struct cell *cells;
    VEC(struct inset) insets;
};

/* Blanks the canvas at this size. A zeroed canvas may be passed. */
void canvas_reset(struct canvas *c, int width, int height);
void canvas_free(struct canvas *c);
/* Appends a row as text, without trailing blanks, and with ANSI colours if the canvas has any. */
void canvas_row_text(const struct canvas *c, int y, struct buffer *out);

/* A rectangle of a canvas. Coordinates are relative to it, and whatever falls outside it is not painted. */
struct area {
    struct canvas *canvas;
    int x, y, width, height;
};

struct area canvas_area(struct canvas *c);
struct area area_part(struct area a, int x, int y, int width, int height);
struct area area_row(struct area a, int y);
/* These cut a strip off an area and return it. */
struct area area_take_top(struct area *a, int height);
struct area area_take_bottom(struct area *a, int height);
struct area area_take_left(struct area *a, int width);
struct area area_take_right(struct area *a, int width);
bool area_contains(struct area a, int canvas_x, int canvas_y);

/* Whether area_drawing would give one. */
bool area_has_pixels(struct area a);
/* Covers the area with an empty drawing, which the canvas keeps until it is reset. NULL if the area has no real
 * pixels. */
struct drawing *area_drawing(struct area a);

/* NULL outside the area. */
struct cell *area_cell(struct area a, int x, int y);
/* Paints a glyph known to be printable and one column wide, as it is. */
void area_set(struct area a, int x, int y, uint32_t glyph, struct style style);
/* Paints text, escaped, and returns the x after it. */
int area_text(struct area a, int x, int y, struct style style, struct bytes text);
void area_fill(struct area a, const char *symbol, struct style style);
/* Marks the area as the selected one of its list. */
void area_highlight(struct area a, bool focused);
