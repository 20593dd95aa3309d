/* The cases in tests/data/consoles/. */
#pragma once

#include "base/buffer.h"

struct console_case {
    struct bytes title, expected;
    struct buffer printed; /* free it after the last case */
};

/* Takes the next case off a file's text. False at its end. */
bool console_case_next(struct bytes *text, struct console_case *out);
