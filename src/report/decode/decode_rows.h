/* The rows of --decode. */
#pragma once

#include "format/example/serialized.h"
#include "report/request.h"

#include "base/arena.h"

struct decode_rows {
    struct rows rows;
    struct regex *filter; /* of tags, or the names of features */
    const char *file;     /* if there are several PATHs, the one being read; else NULL */
    uint64_t record;
    struct buffer text; /* scratch */

    bool timed;         /* whether a table has columns for what only an event has */
    struct map plugins; /* by tag, since TF1 names a tag's plugin only with its first value */
    struct arena arena;
};

/* The fields that each kind of row has, before `file`. */
const char *example_fields(enum row_format format);
const char *event_fields(enum row_format format, bool timed);

/* Sorts the features. */
void example_write(struct decode_rows *d, feature_set *features);
/* For an event or a bare summary. False, with the reason, if what it holds is malformed. */
bool event_write(struct decode_rows *d, const struct serialized *message, bool bare, struct error *err);

static inline void decode_end_row(struct decode_rows *d)
{
    if (d->file)
        row_text(&d->rows, bytes_of(d->file));
}

/* Adds the scratch text to the JSON cell that has been begun. Done now and then, it keeps memory use flat. */
static inline void decode_spill_json(struct decode_rows *d)
{
    row_json_add(&d->rows, buffer_bytes(&d->text));
    buffer_truncate(&d->text, 0);
}
