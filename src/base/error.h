/* An error as a value. The caller owns the storage and decides how to show it. */
#pragma once

#include "base/alloc.h"

#include <stdbool.h>

struct error {
    char text[512]; /* empty when nothing is wrong; may quote a file, so escape it for display */
};

PRINTF_LIKE(2, 3) void error_set(struct error *err, const char *format, ...);
/* Puts context, such as a file name, before the text already there. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *err, const char *format, ...);

/* Sets the error and is false, for `return FAIL(err, ...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

/* strerror for any thread. */
const char *error_describe(int code);
