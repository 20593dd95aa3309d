/* Small files of tftop's own, which are read and replaced whole. Each call may block on a network mount. */
#pragma once

#include "io/save_dir.h"

enum state_result { STATE_READ, STATE_ABSENT, STATE_UNREADABLE };

/* Appends the content. A file of more than `limit` bytes fails. The reason does not name the file. */
enum state_result state_file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Readers see the old content or the new, never a part. Until it is whole, the file is NAME.XXXXXX. */
bool state_file_replace(const struct save_dir *dir, const char *name, struct bytes content, struct error *err);
/* Of the files whose `rank` is 0 or more, removes all but `most`: the lowest rank first, and within a rank the
 * oldest. */
void state_files_prune(const struct save_dir *dir, int (*rank)(const char *name), size_t most);

/* Absolute and without links, as far as the path exists. To be freed. */
char *real_path(const char *path);
