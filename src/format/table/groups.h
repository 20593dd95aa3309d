/* Divides a table's rows by the text in them: a phase or a label into tags, and a model's name into runs. For table.c.
 */
#pragma once

#include "format/table/table.h"

/* The group of the row, which is made if it is new. It may move when the next one is made. */
struct row_group *table_group_of(struct table *t, const struct row_parts *p);
/* NULL if the column divides nothing. */
const struct divider *table_divider(const struct table *t, const struct name *column);
/* Compares the row with those before it in its group, and learns if a column divides them. Returns whether the row
 * names another run. */
bool table_compare_labels(struct table *t, struct row_group *g, const struct row_parts *p, enum step_move move,
                          struct row_place place);
