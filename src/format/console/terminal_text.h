/* What a terminal would show of a job's output: no escape sequences, and nothing that has been overwritten. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "data/logged_value.h"

enum { ESCAPE = 0x1B };
#define CURSOR_UP "\x1b[A"

/* The length of the escape sequence that the text starts with. A line end cuts it short. */
size_t terminal_escape_len(struct bytes text);

/* Whether what follows a line, given with its end, is drawn over it. */
static inline bool terminal_line_is_transient(struct bytes line)
{
    return bytes_ends(line, "\r") || bytes_ends(line, CURSOR_UP "\n") || bytes_ends(line, CURSOR_UP "\r\n");
}

/* Appends the lines, each with a \n but for a last that has none. */
void terminal_render(struct bytes printed, struct buffer *out);
/* The same as an entry of a console, with secrets masked and no \n at its end. */
struct logged_value terminal_entry(struct bytes printed, struct arena *arena);
