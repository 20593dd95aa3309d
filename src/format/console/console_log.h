/* What a job printed, as a log: its curves, its failure, and its text by offset. */
#pragma once

#include "format/log_format.h"

/* As in struct log_format. A file that shows neither a curve nor a failure gives a batch with no source. */
void console_log_read(const struct log_range *range, struct source *source, struct batch *out);
/* Whether a file that no table reader wants is worth reading as a console. */
bool console_log_may_be(const struct log_range *range, struct source *source);
