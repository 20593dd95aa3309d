/* Differences as the screen shows them. */
#pragma once

#include "graph/compare/difference.h"
#include "ui/widget/doc.h"

/* How many there are of each kind, or that there are none. */
void differences_draw_summary(struct area *row, const struct differences *d, bool shows_all);
/* On one row. `marks` may be NULL. */
void difference_draw(struct area row, const struct difference *d, int name_width, struct regex *marks);
/* In full. */
void difference_write(struct doc *doc, const struct difference *d);
