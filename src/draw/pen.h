/* Writes along one row, using it up. Each call takes what it paints off the left (or right) of the area. */
#pragma once

#include "draw/theme.h"
#include "model/series.h"
#include "text/regex.h"

void pen_text(struct area *row, struct style style, struct bytes text);
void pen_puts(struct area *row, struct style style, const char *text);
PRINTF_LIKE(3, 4) void pen_printf(struct area *row, struct style style, const char *format, ...);
/* Takes `width` columns off the right and ends the text there; 0 takes just what it needs. */
void pen_right(struct area *row, int width, struct style style, const char *text);
/* A name that loses its middle if it is too long, since names differ at their ends. `match` may be NULL. */
void pen_name(struct area *row, struct style style, struct bytes name, const struct span *match);
/* The same, with whatever the regex matches marked. */
void pen_matched(struct area *row, struct style style, struct bytes name, struct regex *re);
void pen_sparkline(struct area *row, struct style style, const struct series *series);

/* Draws a border and returns what is inside it. The title's row is left in *title, to be written with a pen. */
struct area draw_box(struct area a, bool focused, struct area *title);
/* Marks, on the border to the right of the area, which part of `count` rows is in it. */
void draw_scrollbar(struct area rows, size_t top, size_t count);
/* A message wrapped and centred in the area. */
PRINTF_LIKE(3, 4) void draw_message(struct area a, struct style style, const char *format, ...);
/* Bytes of the text's first line when wrapped at `width`, breaking at a space where there is one. Never 0 for
 * non-empty text. */
size_t wrap_point(struct bytes text, int width);
