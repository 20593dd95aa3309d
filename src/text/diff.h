/* The fewest lines to remove from one text, and to add, to get another. Any thread. */
#pragma once

#include "base/bytes.h"
#include "base/vec.h"

enum change { CHANGE_NONE, CHANGE_REMOVED, CHANGE_ADDED };

struct diff_line {
    enum change change;
    struct bytes text; /* borrowed */
};

typedef VEC(struct diff_line) diff_lines;

/* Appends every line of both. Within a stretch of changes, the removed lines come first. */
void diff_texts(struct bytes before, struct bytes after, diff_lines *out);
