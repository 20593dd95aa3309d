/* Divides a table's rows by the text in them: a phase or a label into tags, and a model's name into runs. For table.c.
 */
#pragma once

#include "format/table/table.h"

/* The group of the row, which is made if it is new. It may move when the next one is made. */
struct row_group *table_group_of(struct table *t, const struct row_parts *p);
bool table_is_divided_by(const struct table *t, const struct column *column);
/* Compares the row's labels with those of the row before it in its group, and learns if one of them divides the rows.
 * Returns whether it names another run. */
bool table_compare_labels(struct table *t, struct row_group *g, const struct row_parts *p, enum step_move move,
                          int64_t step);
