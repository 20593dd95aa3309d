/* Searches a run's consoles for a line, a stretch at a time on a worker, and round to where it began. */
#pragma once

#include "ui/console/page.h"

enum console_target { TARGET_PATTERN, TARGET_ERROR, TARGET_TEXT };

struct console_query {
    enum console_target target;
    const struct name *text; /* the regex or the text */
    bool is_backward;
};

/* A zeroed one is not searching. */
struct console_search {
    struct console_query query;
    const struct name *path;    /* of the console that it has got to */
    struct console_place place; /* it looks at the lines past this one */
    uint64_t entries_left;
    struct task *task;
};

enum search_result { SEARCH_IDLE, SEARCH_BUSY, SEARCH_FOUND, SEARCH_EXHAUSTED };

/* A line past an entry's last, from which a backward search looks at all of it. */
#define AFTER_LINES UINT32_MAX

void search_start(struct console_search *s, struct console_query query, const struct run *run,
                  const struct strand *console, struct console_place from);
/* For each frame. A match is left in `path` and `place`. */
enum search_result search_advance(struct console_search *s, const struct run *run, struct pool *pool);
void search_stop(struct console_search *s);
