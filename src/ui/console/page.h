/* A stretch of a console, read and wrapped on a worker. */
#pragma once

#include "base/arena.h"
#include "model/model.h"
#include "ui/task.h"

/* A place in a console that does not depend on the width, apart from `part`. */
struct console_place {
    uint64_t entry;
    uint32_t line; /* within the entry */
    uint32_t part; /* which of the line's rows */
};

struct console_row {
    struct console_place place;
    struct bytes text;
    bool is_error;
};

struct console_page {
    struct task task;
    uint64_t first; /* the number of the first entry */
    entry_refs entries;
    const char *pipe_path; /* with no entries: the file whose end is shown */
    uint64_t model_version;
    int width;

    VEC(struct console_row) rows;
    struct arena arena;
};

/* Neither is started. */
struct console_page *page_create(const struct strand *console, uint64_t first, size_t count, int width);
struct console_page *page_create_for_pipe(const char *path, uint64_t model_version, int width);
/* Whether it is of this console as that is now, and has the entries from `first` up to `end`. */
bool page_covers(const struct console_page *p, const struct strand *console, uint64_t first, uint64_t end, int width);
/* The last row that is not after the place, or else the first. The page must be done. */
size_t page_row_at(const struct console_page *p, struct console_place place);
