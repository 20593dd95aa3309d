/* Reads what the model only indexed. Any thread may use a reader of its own. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"
#include "io/source.h"
#include "model/model.h"

/* A zeroed one is ready. It keeps the last file open. */
struct entry_reader {
    const struct name *path;
    struct source source;

    const struct entry_ref *expected;
    size_t expected_count;
    struct buffer fetched;
    struct bytes unread; /* the end of that; it starts with the first of `expected` */
};

/* Says which entries may be read next, in this order, so that those on another host take one round trip and not one
 * each. The list is borrowed. */
void entry_reader_expect(struct entry_reader *r, const struct entry_ref *refs, size_t count);
/* The value lives in the arena; a graph borrows from the reader until its next use. Errors name the file and the
 * offset. */
bool entry_read_value(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                      struct logged_value *out, struct error *err);
/* The same for an entry on this machine, with an error that names neither. */
bool entry_read_here(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena, struct logged_value *out,
                     struct error *err);
void entry_reader_close(struct entry_reader *r);
/* Puts the entry's file and offset before the error's text, and is false. */
bool entry_blame(const struct entry_ref *ref, struct error *err);
