/* Files for tests. Parent directories are made as needed, and any failure aborts with a message. */
#pragma once

#include "base/buffer.h"

/* Makes a temporary directory the current one. Pass the result to scratch_leave, which removes it. */
char *scratch_enter(void);
void scratch_leave(char *directory);

void make_directory(const char *path);
/* Removes a file, or a directory with all that it holds, if it exists. */
void remove_tree(const char *path);

/* Truncates and writes, keeping the inode. */
void file_write(const char *path, struct bytes content);
void file_append(const char *path, struct bytes content);
void file_overwrite(const char *path, uint64_t offset, struct bytes content);
/* Writes a temporary copy and renames it into place, as rsync does. */
void file_replace(const char *path, struct bytes content);
/* Makes it last modified so many seconds ago. */
void file_make_old(const char *path, double seconds);
/* Appends to `out`. */
void file_read(const char *path, struct buffer *out);

enum compression { COMPRESS_GZIP, COMPRESS_ZLIB };

/* Appends one stream. An unclosed one is flushed but has no trailer, like that of a running writer. */
void compress_append(struct buffer *out, struct bytes content, enum compression kind, bool closed);

/* Sends standard output nowhere, until the result is passed to output_restore. */
int output_silence(void);
void output_restore(int saved);
