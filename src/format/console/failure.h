/* Follows a console's errors, and decides whether one of them ended the job. Plain data; a zeroed one has seen none. */
#pragma once

#include "base/limits.h"
#include "format/console/failure_sign.h"

/* Where a traceback starts, which tells whether anything caught it. */
enum traceback_top {
    TOP_UNSEEN,
    TOP_FUNCTION, /* it was caught, though the job may have exited afterwards */
    TOP_SCRIPT,   /* Python flushes the output before it prints this */
    TOP_OTHER,    /* fatal too, but a buffer of older output may follow it */
};

struct failure_watch {
    /* The traceback being read. */
    int lines_left; /* in which its exception must come; 0 if there is none */
    int unfinished; /* how many have begun, as several ranks print theirs at once */
    enum traceback_top top;
    bool is_harmless, is_chained;

    /* The best explanation since training last went on. */
    enum failure_weight weight;
    enum failure_cause cause;
    enum traceback_top severity;
    bool is_closed;        /* its launcher has summed it up, so the next exception is of another try */
    size_t progress_lines; /* since then */
    char detail[LIMIT_CONSOLE_DETAIL_BYTES + 1];

    bool is_of_training; /* some error has shown that this is the output of a training job */
};

/* For each line that has a sign or is within a traceback; `printed` is as it stands in the log. */
void failure_take_line(struct failure_watch *w, struct bytes printed);

struct progress_line {
    size_t len;
    bool went_back;     /* as when a job is started again */
    bool is_unbuffered; /* a bar, or a line from a logger */
    bool is_frame;
    bool reached_plan;
};

/* For each line at a new step. */
void failure_take_progress(struct failure_watch *w, struct progress_line line);

/* Whether the job is known to have died, even if it printed something a moment ago. */
static inline bool failure_is_certain(const struct failure_watch *w)
{
    return w->weight && w->severity > TOP_FUNCTION && !w->progress_lines;
}

/* Sets the outcome, the cause and the detail, if there is a failure. */
void failure_report(const struct failure_watch *w, struct log_facts *facts);
/* The same for the end of a job's output. Unless the job is known to have failed, it must be certain. */
void failure_find(struct bytes printed, bool needs_certainty, struct log_facts *facts);
