/* Logs that are tables: CSV, JSON lines, or a JSON document of rows or of columns. The content decides the syntax, and
 * whether the file is a log at all. */
#pragma once

#include "format/log_format.h"

/* As in struct log_format. A file that is no log gives a batch with no source and no parts. */
void table_log_read(const struct log_range *range, struct source *source, struct batch *out);
