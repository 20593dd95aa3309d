/* What the screen needs to know of a console's text, beyond its entries. Any thread. */
#pragma once

#include "base/arena.h"

/* Whether a line, as a terminal shows it, reports an error. */
bool console_line_is_error(struct bytes line);
/* The last lines of a file that is not yet known to be a log, as a terminal would show them. Empty if it is not text.
 */
struct bytes console_read_end(const char *path, struct arena *arena);
