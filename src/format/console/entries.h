/* Cuts a console's text into entries, which say where the lines of each step are. Frames of a bar that have been drawn
 * over are in none. */
#pragma once

#include "format/batch_builder.h"
#include "format/log_format.h"

/* The entry that is still open. Plain data. */
struct entry_cutter {
    uint64_t start, lines_end; /* equal while it has no whole line */
    int64_t step;
    double time;
};

/* A line or a frame, with its end. */
struct printed_line {
    struct extent place;
    bool is_transient, is_empty;
    int64_t step;
    double time;
};

/* `stream` may be NULL. */
void entries_take_line(struct entry_cutter *e, const struct printed_line *line, struct batch_stream *stream);
/* Adds what is open, up to the end of the file. */
void entries_flush(const struct entry_cutter *e, uint64_t end, struct batch_stream *stream);

/* For a struct log_format. */
bool entries_read(const struct entry_ref *ref, struct source *source, struct arena *arena, struct logged_value *out,
                  struct error *err);
