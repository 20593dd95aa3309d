#include "support/console_cases.h"

static void put_line(struct buffer *out, struct bytes line)
{
    static const char *const symbols[][2] = {{"␍", "\r"}, {"␛", "\x1b"}, {"⌫", "\b"}, {"→", "\t"}, {"∎", ""}};
    const bool has_feed = !bytes_ends(line, "␍") && !bytes_ends(line, "∎");
    while (line.len) {
        size_t i = 0;
        while (i < COUNT_OF(symbols) && !bytes_starts(line, symbols[i][0]))
            i++;
        buffer_add(out, i < COUNT_OF(symbols) ? bytes_of(symbols[i][1]) : bytes_at(line.data, 1));
        line = bytes_from(line, i < COUNT_OF(symbols) ? strlen(symbols[i][0]) : 1);
    }
    buffer_repeat(out, "\n", has_feed);
}

bool console_case_next(struct bytes *text, struct console_case *out)
{
    while (text->len) {
        const struct bytes line = bytes_cut(text, '\n');
        if (bytes_starts(line, "== ")) {
            out->title = bytes_from(line, strlen("== "));
            buffer_truncate(&out->printed, 0);
        } else if (bytes_starts(line, "=> ")) {
            out->expected = bytes_from(line, strlen("=> "));
            return true;
        } else {
            put_line(&out->printed, line);
        }
    }
    return false;
}
