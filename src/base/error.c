#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
    const struct error cause = *err;
    char context[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    /* A long path loses its start rather than pushing out the cause. */
    const size_t room = sizeof err->text - 1 - MIN(strlen(cause.text), sizeof err->text / 2);
    const size_t len = strlen(context);
    error_set(err, "%s%s", context + (len > room ? len - room : 0), cause.text);
}

const char *error_describe(int code)
{
    static _Thread_local char unknown[64];
    return strerror_r(code, unknown, sizeof unknown);
}
