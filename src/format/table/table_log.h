/* Logs that are tables: CSV, JSON lines, or a JSON document of rows or of columns. The content decides the syntax, and
 * whether the file is a log at all. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

/* For a file that was given as a PATH. */
enum match table_log_match(struct file_head *head);
/* For one that a walk has found: whether it is a log, or starts like one. It reads only the start. */
bool table_log_may_be(struct source *source, const char *base);

extern const struct log_format table_log_format;
