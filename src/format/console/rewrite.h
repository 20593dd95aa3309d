/* Rewrites tables, and the lines that --pattern matches, as lines of the form 'name': value, for the general rules. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/limits.h"

/* Plain data; a zeroed one has seen no header. */
struct header_memory {
    char offered[LIMIT_CONSOLE_HEADER_BYTES + 1]; /* the line before, if it may be a header; else empty */
    char header[LIMIT_CONSOLE_HEADER_BYTES + 1];
    uint64_t row_form; /* which cells of its first row were integers, to know a later row that stands apart */
    bool follows_row;
};

/* Each takes a line as it is in the log, without its end. */
void rewrite_offer_header(struct header_memory *m, struct bytes printed);
/* For any other line with words. */
static inline void rewrite_interrupt(struct header_memory *m)
{
    m->offered[0] = '\0';
    m->follows_row = false;
}

/* False if the numbers are not a row under a known header. */
bool rewrite_row(struct header_memory *m, struct bytes printed, struct buffer *out);

/* Plain data. The row "| time/ | |" puts the indented names under it in a group. */
struct pair_group {
    char name[LIMIT_CONSOLE_NAME_BYTES + 1];
};

/* Appends a row of a table that has a name and a value in each. */
void rewrite_pair(struct pair_group *group, struct bytes printed, struct buffer *out);

/* For --pattern, which must be valid; NULL for none. Call it while no other thread is reading. */
void rewrite_set_pattern(const char *regex);
bool rewrite_has_pattern(void);
/* False if it does not match. */
bool rewrite_by_pattern(struct bytes printed, struct buffer *out);
