/* Turns the rows of a table into points, whatever its syntax. Belongs to one worker.
 *
 * Some things about a table show only well into it, such as a column that tells two models apart. The table then learns
 * a lesson, and whoever reads it starts again from the first row with that lesson known. */
#pragma once

#include "format/log_format.h"
#include "format/table/row.h"
#include "format/table/step_counter.h"
#include "format/table/survey.h"

enum { MOST_DIVIDERS = 4 };

struct table_lessons {
    struct divider {
        const struct name *column; /* whose values divide the rows */
        bool makes_runs;           /* rather than tags */
    } dividers[MOST_DIVIDERS];
    bool cannot_divide; /* there would be too many parts */
    bool uses_epochs;   /* the step column counts nothing */
    bool has_counter;   /* though the first rows have none */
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

    /* What may yet prove to divide it. The values are hashes. */
    struct label_trail {
        uint64_t first, last;
        bool has_lasted;   /* the last, over several steps */
        bool has_collided; /* it changed while the step did not */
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
    enum log_source source; /* the syntax; SOURCE_NONE if the file is no log */
    struct table_lessons lessons;
    struct survey survey;
    bool is_accepted; /* for good */
    bool has_steps;   /* and not only epochs */
    const struct name *label_columns[ROW_LABELS];
    size_t training_group; /* from 1: the group of the last training row */
    uint64_t training_rows;
};

/* A run of its own that some rows make. */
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
    bool takes_rows_as_they_are;   /* it learns no lessons */
    bool has_learned, has_footer;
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
/* Takes t->row. Returns NULL, or what is wrong with it in text that lives for good. */
const char *table_add_row(struct table *t);
/* Call it after the last row. It may learn a lesson. */
void table_end(struct table *t);
/* Moves the points and the facts to the batch, and frees the rest. */
void table_finish(struct table *t, struct batch *out);
