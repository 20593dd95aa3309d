/* Copies standard input to a temporary file, which can then be followed like any log. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

struct spool {
    const char *path;
    atomic_bool has_ended; /* all the input is in the file */
    atomic_bool has_failed;
    struct error error; /* why some of the input is lost; read it only after has_failed */
    int from, to;
    pthread_t thread;
};

/* Call before any other thread starts. With `in_background`, returns at once; the spool must then stay valid until the
 * program exits. Standard input is left free for another use. */
bool spool_start(struct spool *s, bool in_background, struct error *err);

/* For one in the background: copies the rest of the input to standard output instead, and waits for its end. */
void spool_pass_on(const struct spool *s);

/* Makes the controlling terminal the standard input. */
bool spool_take_keyboard(struct error *err);
