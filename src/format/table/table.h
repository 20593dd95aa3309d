/* Turns the rows of a table into points, whatever its syntax. Belongs to one worker.
 *
 * Some properties of a table show only after many rows, such as a column that distinguishes two models. Such a property
 * is a "lesson": the table records it in struct table_lessons, and the reader restarts from the first row with it
 * known. */
#pragma once

#include "format/log_format.h"
#include "format/table/row.h"
#include "format/table/step_counter.h"
#include "format/table/survey.h"

enum { MOST_DIVIDERS = 4 };

struct table_lessons {
    struct divider {
        const struct name *column; /* whose values divide the rows */
        bool makes_runs;           /* its values name runs, rather than tags */
    } dividers[MOST_DIVIDERS];
    bool cannot_divide; /* there would be too many parts */
    bool uses_epochs;   /* the step column is not a counter, so epochs are the steps */
    bool has_counter;   /* later rows have a counter, though the first do not */
    bool is_newest_first;
};

enum { MOST_CONSTANTS = 8 };

/* The rows of one run, phase or metric. */
struct row_group {
    uint64_t key;
    const struct name *run, *prefix; /* each may be NULL */
    struct step_counter counter;
    int64_t rows;
    uint64_t borrowed_at; /* from 1: the training row whose step its last row took */
    bool keeps_own_steps; /* its rows do not lie among the training's */

    /* The history of each label column that may turn out to split the group. The values are hashes. */
    struct label_trail {
        uint64_t first, last;
        bool has_lasted;    /* `last` has held for several steps */
        bool has_collided;  /* it changed while the step did not */
        bool began_in_step; /* `first` came at the step of the row before */
    } labels[ROW_LABELS];
    struct constant {
        const struct name *column; /* NULL once it has changed */
        double value;
    } constants[MOST_CONSTANTS];
    const struct name *first_tag; /* these two are of its last row */
    uint64_t hparams_hash;
};

/* What lasts from one read to the next, together with the groups. */
struct table_state {
    enum log_source source; /* the syntax; SOURCE_NONE if the file is not a log */
    struct table_lessons lessons;
    struct survey survey;
    bool is_accepted; /* as a log; this is final */
    bool has_steps;   /* and not only epochs */
    const struct name *label_columns[ROW_LABELS];
    size_t training_group; /* from 1: the group of the last training row */
    uint64_t training_rows;
};

/* A sub-run, made of some of the rows. */
struct table_part {
    const struct name *run;
    struct batch_builder builder;
    uint64_t rows;
};

/* Set `state.source`, and zero the rest. */
struct table {
    struct table_state state;
    VEC(struct row_group) groups;
    struct buffer syntax; /* the syntax's own state */

    const struct name *value_name; /* for a lone column named value; may be NULL */
    const struct name *prefix;     /* of every tag; may be NULL */
    bool takes_rows_as_they_are;   /* it records no lessons, and so never restarts */
    bool has_learned, has_footer, has_long_name;
    struct log_facts facts;
    struct row row; /* for the syntax to fill */
    struct batch_builder builder;

    /* For a read that started in the middle of the file, and so without the rows before. */
    struct row_place first_place;
    bool needs_earlier_rows;

    VEC(struct table_part *) parts;
    VEC(struct row) held; /* the rows of a table that is written newest first */
    VEC(const struct name *) unread;
    uint64_t own_rows; /* those in no part */
    struct map columns, groups_by_key, parts_by_run, streams;
    struct arena arena;
};

/* The column lasts as long as the table. */
struct column *table_column(struct table *t, struct bytes name);
/* Takes t->row. Returns NULL, or a static string that says what is wrong with it. */
const char *table_add_row(struct table *t);
/* Call it after the last row. It may record a lesson, which requires a restart. */
void table_end(struct table *t);
/* Moves the points and the facts to the batch, and frees the rest. */
void table_finish(struct table *t, struct batch *out);
