/* What the logs that are lines of text share: finding whole lines in a range, and noticing a file that is rewritten. */
#pragma once

#include "format/batch_builder.h"
#include "format/log_format.h"

struct line_log {
    const struct log_range *range;
    struct source *source;
    struct batch *out;
    struct batch_builder builder;
    struct buffer state; /* the syntax's own: plain bytes, which are empty until its head has been accepted */
    void *context;

    uint64_t offset; /* of the line being read */
    size_t len;      /* of that line with its end; line_log_extend makes it longer */
    uint64_t rows;
    bool counts_rows;
};

enum head_verdict { HEAD_UNFINISHED, HEAD_FOREIGN, HEAD_ACCEPTED };

struct line_syntax {
    /* Judges the start of the file, which ends with a whole line unless it is all there is. To accept it, fills in the
     * state and sets *rows_at, where the lines to be taken begin. NULL if every file is accepted. */
    enum head_verdict (*judge_head)(struct line_log *log, struct bytes head, size_t *rows_at);
    /* Given a line without its end, which is never blank. Returns NULL, or why the line is bad in text that lives for
     * good. */
    const char *(*take_line)(struct line_log *log, struct bytes line);
    /* Optional. Whether a last line with no end yet is whole all the same. */
    bool (*is_whole)(struct bytes line);
};

/* These four are for a struct log_format. */
bool line_log_prepare(struct source *source);
void line_log_read(const struct line_syntax *syntax, void *context, const struct log_range *range,
                   struct source *source, struct batch *out);
bool line_log_can_split(struct bytes state);
bool line_log_merge_state(struct buffer *state, struct bytes left);

/* Whether a file that was given as a PATH has a head that the syntax accepts. */
bool line_log_accepts(const struct line_syntax *syntax, void *context, struct source *source);

/* For take_line: the line so far together with the next. False if there is none yet, or past the limits. */
bool line_log_extend(struct line_log *log, struct bytes *line);

/* For take_line: the number of this row, from 0, for one that has no step. */
static inline int64_t line_log_row_number(struct line_log *log)
{
    log->counts_rows = true;
    return (int64_t)log->rows;
}

/* Takes the next line that is not blank off a head, without its end or the spaces around it. False if none is whole. */
bool head_next_line(struct bytes *head, struct bytes *line);
