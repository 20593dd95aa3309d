/* Finds a CSV log's header, and what its columns mean. */
#pragma once

#include "format/csv/cells.h"
#include "format/lines/line_log.h"
#include "format/lines/row.h"

enum csv_dialect { CSV_PLAIN, CSV_RAY, CSV_MONITOR };

/* The state of a CSV log. It is all of whole words, so that it has no padding to upset its checksum. */
struct csv_layout {
    uint64_t separator, mark, dialect;
    uint64_t done_column; /* Ray's, from 1 */
    double start_time;    /* these two for a monitor file */
    int64_t steps;
    uint64_t column_count;
    struct csv_column {
        const struct name *name;
        uint32_t role;
        uint32_t has_numbers; /* in the first row */
    } columns[];
};

static inline struct csv_layout *csv_layout_of(const struct line_log *log)
{
    return (struct csv_layout *)(void *)log->state.at;
}

/* As for struct line_syntax. */
enum head_verdict csv_find_header(struct line_log *log, struct cells *cells, struct bytes head, size_t *rows_at);
/* If a row that has no numbers is a header, it replaces the columns. */
bool csv_take_header(struct line_log *log, const struct cells *cells);
