/* Finds a CSV log's header, and what its columns mean. */
#pragma once

#include "format/csv/cells.h"
#include "format/table/table_lines.h"

enum csv_dialect { CSV_PLAIN, CSV_RAY, CSV_MONITOR };

/* The state of a CSV log. Its fields leave no padding, which would make its checksum unpredictable. */
struct csv_layout {
    uint64_t separator, mark, dialect;
    uint64_t done_column; /* Ray's, from 1 */
    double start_time;    /* these two for a monitor file */
    int64_t steps;
    uint64_t column_count;
    struct csv_column {
        const struct name *name;
        uint32_t is_ignored;
        uint32_t has_numbers; /* in the first rows */
    } columns[];
};

static inline struct csv_layout *csv_layout_of(const struct table *t)
{
    return (struct csv_layout *)(void *)t->syntax.at;
}

/* As csv_lines_start. */
bool csv_find_header(struct table_lines *lines, struct cells *cells, struct bytes head, bool is_given);
/* If a row that has no numbers is a header, it replaces the columns. */
bool csv_take_header(struct table *t, const struct cells *cells);
