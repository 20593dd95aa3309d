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
};

/* The value lives in the arena; a graph borrows from the reader until its next use. Errors name the file and the
 * offset. */
bool entry_read_value(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                      struct logged_value *out, struct error *err);
void entry_reader_close(struct entry_reader *r);
/* Puts the entry's file and offset before the error's text, and is false. */
bool entry_blame(const struct entry_ref *ref, struct error *err);
