/* Collects what a running command prints. */
#pragma once

#include "base/buffer.h"
#include "os/command.h"

/* Appends what comes before the clock_steady deadline, and returns as soon as anything has. Beyond `limit`, nothing is
 * read. Returns false once the command has closed its output. */
bool command_output_read(const struct command *c, double deadline, size_t limit, struct buffer *out);
