/* What the logs that are lines of text share: finding whole lines in a range, and noticing a file that is rewritten.
 * A line ends in \n, \r\n or \r. */
#pragma once

#include "format/log_format.h"

enum line_course {
    COURSE_RANGE, /* on to the end of the range */
    COURSE_ON,    /* even past it */
    COURSE_STOP,
};

struct line_log {
    const struct log_range *range;
    struct source *source;
    struct batch *out;
    void *context; /* the syntax's */
    /* Optional. Called after each line. */
    enum line_course (*steer)(struct line_log *log, bool was_bad);

    uint64_t offset;  /* of the line being read; set it to that of the first */
    size_t len;       /* of that line with its end; line_log_extend makes it longer */
    bool awaits_more; /* the line goes on in text that is yet to be written */
};

struct line_syntax {
    /* Given a line without its end, which is never blank. Returns NULL, or a static string that says why the line is
     * bad. */
    const char *(*take_line)(struct line_log *log, struct bytes line);
    /* Optional. Whether a last line with no end yet is whole all the same. */
    bool (*is_whole)(struct bytes line);
};

/* For a struct log_format. Inflates gzip, and converts UTF-16. */
bool line_log_prepare(struct source *source);
/* Whether the first line is past the limit. */
bool line_log_starts_too_long(struct source *source);
/* Takes the lines, and leaves in the batch all but the points and the state. */
void line_log_read(const struct line_syntax *syntax, struct line_log *log);
/* Of the start of the file, up to at least that offset. */
struct fingerprint line_log_print_start(struct source *source, uint64_t offset);
/* Of the bytes just before that offset. */
struct fingerprint line_log_print_before(struct source *source, uint64_t offset);

/* For take_line: the line so far together with the next. False if there is none, or past the limits. */
bool line_log_extend(struct line_log *log, struct bytes *line);

/* Takes the next line that is not blank off a head, without its end or the spaces around it. False if none is whole. */
bool head_next_line(struct bytes *head, struct bytes *line);
