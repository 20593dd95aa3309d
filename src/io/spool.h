/* Copies standard input to a temporary file, which can then be followed like any log. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

struct spool {
    const char *path;
    atomic_bool has_ended; /* all the input is in the file */
    struct error error;    /* why it ended early; read it only after has_ended */
    int from, to;
};

/* Call before any other thread starts. With `in_background`, returns at once; the spool must then stay valid until the
 * program exits. Standard input is left free for another use. */
bool spool_start(struct spool *s, bool in_background, struct error *err);

/* Makes the controlling terminal the standard input. */
bool spool_take_keyboard(struct error *err);
