/* Python's pickles, protocols 2 to 5, read as data. Nothing is imported or called: where Python would call something,
 * the result is a record of what would have been called, and with what. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "format/pytorch/pickled.h"
#include "io/source.h"

/* Holds the values of any number of pickles. A zeroed one is empty. */
struct pickle {
    struct arena arena;
    VEC(struct pickled *) persistent;
    size_t objects;
};

/* Reads the pickle at *offset, and moves that past it. NULL on failure. */
struct pickled *pickle_read(struct pickle *p, struct source *source, uint64_t *offset, struct error *err);
void pickle_free(struct pickle *p);
