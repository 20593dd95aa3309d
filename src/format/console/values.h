/* What a reader does with a line that has values. Internal to the reader. */
#pragma once

#include "format/console/reader.h"

/* How many lines of other text may stand between a counter and values that belong to it. */
enum { BLOCK_GAP_LINES = 3 };

enum line_source {
    FROM_LOG,
    FROM_TABLE,   /* its values belong together, whatever their names */
    FROM_PATTERN, /* the user has said that they are wanted */
};

/* The tracker of the line's writer, or for a line with no counter, that of the last writer to print one. */
struct step_tracker *values_tracker(struct console_reader *r, const struct line_shape *s);
void values_take(struct console_reader *r, const struct line_shape *s, const struct lexed_line *line,
                 struct place place, enum line_source source);
/* Notes that the log is a run, if that is news. */
void values_accept_log(struct console_reader *r);
