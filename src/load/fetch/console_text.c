#include "load/fetch/console_text.h"

#include "base/limits.h"
#include "format/console/failure_sign.h"
#include "format/console/terminal_text.h"
#include "io/source.h"

bool console_line_is_error(struct bytes line)
{
    return bytes_has(line, "ERROR") || bytes_has(line, "CRITICAL") || failure_sign_is_error(failure_sign_of(line));
}

struct bytes console_read_end(const char *path, struct arena *arena)
{
    struct source source;
    struct bytes text = bytes_of("");
    if (source_open(&source, path)) {
        const uint64_t start = source.size - MIN(source.size, LIMIT_CONSOLE_LINE_BYTES);
        struct bytes printed = source_read(&source, start, LIMIT_CONSOLE_LINE_BYTES);
        if (start)
            bytes_cut_line(&printed); /* it may start within a secret */
        if (printed.len && !memchr(printed.data, '\0', printed.len))
            text = terminal_entry(printed, arena).encoded;
    }
    source_close(&source);
    return text;
}
