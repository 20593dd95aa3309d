/* Writes rows to standard output as a table, CSV or JSON lines. Give each row's cells in order; the last ends it. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "base/vec.h"
#include "data/datum.h"
#include "data/shape.h"

enum row_format { FORMAT_DEFAULT, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSONL };

struct row_style {
    bool markdown;       /* how tables are written */
    const char *columns; /* the fields to write, with commas between them; NULL for all */
};

struct row_column {
    const struct name *field;
    size_t start, end;          /* of its cell in `row` */
    struct buffer key;          /* what precedes the value in JSON */
    const struct name *name;    /* the last name written here */
    struct buffer written_name; /* and how it was written, since names repeat down an export */
    int width;
    bool numeric, has_values, is_left_out;
    int importance; /* for rows_fit */
};

struct rows {
    enum row_format format;
    bool exact; /* a table shows every digit */
    bool to_terminal;
    int most_width; /* see rows_fit; 0 once the columns are chosen */
    VEC(const struct name *) left_out;
    VEC(struct row_column) columns;
    size_t column;
    uint64_t count;
    bool begun;        /* the header has been written */
    VEC(size_t) order; /* the columns that are written */
    struct buffer row; /* while only some are, the cells so far */
    size_t last_shown; /* the position in `order` of the last column that a table shows */
    bool ruled;        /* Markdown's line under the header has been written */
    struct buffer out;
    struct buffer held; /* table cells, each ending in a NUL, waiting for their columns' widths */
};

/* For all the rows that the program writes. If a column that it names is not among the fields, the program ends with a
 * message and EXIT_TROUBLE. */
void rows_set_style(struct row_style wanted);
/* Whether the user has asked for rows, where a mode would otherwise print a page. */
bool rows_are_styled(void);

/* `fields` are separated by spaces. */
void rows_start(struct rows *r, enum row_format format, const char *fields);
/* Adds a field, before any cell is given. */
void rows_add_field(struct rows *r, struct bytes field);
/* Before any cell is given. If the rows are a plain table on a terminal, the least important columns are left out until
 * it fits, and standard error names them. */
void rows_fit(struct rows *r);
void rows_flush(struct rows *r);
/* Flushes, frees, and returns the number of rows. */
uint64_t rows_finish(struct rows *r);

void row_null(struct rows *r);
void row_bool(struct rows *r, bool value);
void row_number(struct rows *r, struct number n);
void row_int(struct rows *r, int64_t value);
void row_datum(struct rows *r, struct datum d);
/* Unix time; a table shows the local date and time. */
void row_time(struct rows *r, double unix_time);
/* These three take NULL, or NaN, for null. */
void row_real(struct rows *r, double value);
void row_name(struct rows *r, const struct name *name);
void row_word(struct rows *r, const char *word);
/* A name that is not worth interning. */
void row_text(struct rows *r, struct bytes text);
void row_shape(struct rows *r, struct shape shape);
/* Logged content, which JSON gives in base64 if it is not UTF-8. */
void row_content(struct rows *r, struct bytes content);

/* A list or an object, given as JSON text in as many parts as suit. */
void row_json_begin(struct rows *r);
void row_json_add(struct rows *r, struct bytes json);
void row_json_end(struct rows *r);
void row_json(struct rows *r, struct bytes json);
