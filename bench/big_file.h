/* One large file, generated once and the same on every machine. */
#pragma once

#include "base/buffer.h"
#include "bench.h"
#include "measure.h"
#include "support/random.h"

/* Appends a row to `out`, which follows the first `written` bytes of the file. */
typedef void row_writer(struct buffer *out, uint64_t written, int row, struct random *r);

/* Does nothing if the file is there already. Makes the directories above it. */
void big_file_prepare(const char *path, row_writer *put_row, int rows);
/* Times the load of a log with a point of each tag in every row, and prints a line. */
struct cost big_file_load(const struct bench *b, const char *title, const char *path, int rows, int tags);
