/* A table that is read a line at a time. */
#pragma once

#include "format/lines/line_log.h"
#include "format/table/table.h"

struct table_lines {
    struct line_log log;
    struct table table;
};

static inline struct table *table_of(struct line_log *log)
{
    return &((struct table_lines *)log)->table;
}
