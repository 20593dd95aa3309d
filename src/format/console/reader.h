/* Takes a console's lines one at a time, and finds its curves, its plan and its end. Belongs to one worker. */
#pragma once

#include "format/console/clock.h"
#include "format/console/curves.h"
#include "format/console/entries.h"
#include "format/console/failure.h"
#include "format/console/job_id.h"
#include "format/console/outputs.h"
#include "format/console/rewrite.h"

/* What shows only well into a log. It is then read again from its start, so that the result does not depend on how much
 * of it there was at first. */
struct console_lessons {
    bool is_run;           /* until then, no points are kept */
    bool numbers_lines;    /* see steps_place */
    double first_stamp_by; /* for stamps that lack a date, if the file's time is too late to guess by; else 0 */
};

/* How much its name says that a file is a job's output. */
enum console_name { CONSOLE_ANY, CONSOLE_LOG, CONSOLE_OUTPUT, CONSOLE_GIVEN };

struct writer {
    uint64_t key;
    const struct name *name;
    struct step_tracker steps;
};

enum held { HELD_NOTHING, HELD_TABLE, HELD_MESSAGE /* until the bar is drawn again, and shows its step */ };

/* All that is kept between reads, but for the lists in struct console_reader. Plain data. */
struct console_state {
    struct console_lessons lessons;
    struct console_clock clock;
    struct failure_watch failure;
    struct entry_cutter entry;
    struct header_memory header;
    struct pair_group group;
    struct outputs_seen outputs;
    struct job_id job_id;
    enum held held;

    uint64_t bytes_searched, long_line_start, value_lines;
    bool is_in_long_line;
    int64_t step;         /* of the latest metric */
    size_t leader;        /* its writer */
    size_t writer;        /* of the latest line */
    size_t last_counted;  /* the last writer to print a counter */
    int block_lines_left; /* of other text, before values no longer belong to the last counter */
    enum phase phase;     /* announced for the lines that follow */
    int phase_lines_left;
    uint64_t phase_key; /* the first name since the announcement */
    bool has_metric, has_training_metric, is_done, has_trained_again;
    bool has_rank_labels;
    bool skips_next; /* it repeats an earlier line */
    bool has_just_said_done;
    bool is_bar_cleared; /* as tqdm does before it writes a message */
    bool follows_bar;
    bool curves_are_full, has_extra_writers;
};

struct console_reader {
    struct console_state state;
    VEC(struct writer) writers; /* the first is for the lines with no prefix */
    /* The steps at which the bar was cleared for messages that are still in the job's buffer. */
    VEC(int64_t) awaited;
    struct buffer held;
    struct curves curves;

    /* Not kept. */
    enum console_name name;
    double modified;
    bool has_pattern;
    bool seeks_outputs;
    bool has_learned; /* the read must stop, and start again with state.lessons */
    double time;      /* of the line being taken; NaN if it has none */
    size_t tracked;   /* the writer whose steps it goes by */
    struct shape_cache shapes;
    struct buffer rewritten;
    struct lexed_line *line, *other_line;
};

/* An empty `state` is that at the start of a file. */
void reader_load(struct console_reader *r, struct bytes state);
void reader_save(const struct console_reader *r, struct buffer *out);
/* Whether a reader saved this state. */
bool reader_owns(struct bytes state);
void reader_free(struct console_reader *r);

/* A line or a frame, without its end. Returns whether it has nothing to show. */
bool reader_take_line(struct console_reader *r, struct bytes text);
/* For text other than the line being taken; its numbers go to `other_line`. */
const struct line_shape *reader_lex_other(struct console_reader *r, struct bytes text);
/* For the last line, if it has no end. It is taken at once if it is a frame of a bar, or an error. */
bool reader_line_is_whole(struct console_reader *r, struct bytes text);
/* Places a message that is waiting for the bar. */
void reader_release(struct console_reader *r);
/* With `is_quiet`, nothing has been printed for a while. Returns false if the facts may change once that is so. */
bool reader_report(const struct console_reader *r, bool is_quiet, struct log_facts *facts);
