/* A shape while it is being worked out. Internal to the console's parser. */
#pragma once

#include "format/console/shape.h"

/* Stands for text that has been dealt with. */
enum { DRAFT_BLANK = '\x01' };

struct draft {
    struct line_shape *shape;
    struct arena *arena;
    uint8_t *text; /* a copy of the skeleton, with a NUL after it */
    size_t len;
    size_t body;            /* where the message starts, after a logger's prefix */
    const number_ref *refs; /* for each place in the text, the first number at or after it */
    bool is_tqdm;
};

/* Finds the time stamp and the writer, and blanks them with the rest of a logger's or a launcher's prefix. */
void draft_take_prefix(struct draft *d);
/* Finds the counters and the values. */
void draft_take_fields(struct draft *d);
