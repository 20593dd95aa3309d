/* Writes values to standard output: a page each for people, or a row each with every element. */
#pragma once

#include "load/fetch/value.h"
#include "report/rows.h"

struct value_writer {
    struct rows rows;
    int width;
    size_t written;
};

/* What a value is written under. */
struct value_heading {
    struct bytes name;
    const struct name *run, *function; /* `function` may be NULL */
    const struct series *series;       /* that the tensor is logged in; may be NULL */
    const char *slice;                 /* follows the name; may be empty */
};

/* `width` is 0 for NumPy's. */
void value_writer_start(struct value_writer *w, enum row_format format, int width, const struct model *m);
/* Marks the value as unavailable if it proves unreadable. */
void value_write(struct value_writer *w, const struct value_heading *heading, struct value *v);
void value_writer_finish(struct value_writer *w);
