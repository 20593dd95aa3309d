/* A window onto a file, a compressed file or memory, addressed by offset. One thread uses a source at a time.
 * Files are read with pread, never mapped: logs get truncated and live on network mounts. */
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/error.h"
#include "io/file.h"

struct source {
    struct bytes window; /* the bytes at window_offset */
    uint64_t window_offset;
    uint64_t size; /* UINT64_MAX until the end of a compressed file or a pipe is reached */
    struct file_stamp stamp;
    struct error error; /* set once a read has failed; the source then seems to end there */

    int fd; /* -1 for memory */
    bool is_pipe;
    uint8_t *buffer;
    size_t capacity, read_ahead;
    struct inflater *inflater;
};

/* Opens a regular file; a FIFO or device is refused rather than waited for. Close the source even on failure. */
bool source_open(struct source *s, const char *path);
/* The same for a file that the file `owner` refers to. With links resolved, it must be under the owner's directory, or
 * in the same directory as the owner's link target, as in a download cache. */
bool source_open_beside(struct source *s, const char *owner, const char *path);
/* As source_open, but anything else that can be read, and "-" for standard input, is taken as a pipe. */
bool source_open_stream(struct source *s, const char *path);
/* Borrows the bytes. */
void source_open_memory(struct source *s, struct bytes memory);
void source_close(struct source *s);
/* From now on an open source reads `content`, which it takes over. It keeps its stamp. */
void source_replace(struct source *s, struct buffer *content);

/* If the source starts like gzip or zlib data, offsets from now on count inflated bytes. Going back beyond the window
 * then means inflating again from the start. */
bool source_try_inflate(struct source *s);

/* Whether the error lies in the compressed data, rather than in reading it. */
bool source_failed_to_inflate(const struct source *s);

/* Whether inflating reached the end of the file before the end of the compressed stream. */
bool source_is_cut_short(const struct source *s);
/* For a source that is cut short: whether it ends at a flush by its writer, so that nothing is missing. */
bool source_ends_with_flush(struct source *s);

/* How long the file had been unchanged when it was opened, plus the time since. */
double source_quiet_seconds(const struct source *s);
/* For a plain file that may have changed: forgets what was read, and takes its stamp again. */
bool source_refresh(struct source *s);

/* The progress of an inflating source: the bytes produced, and the compressed bytes consumed. */
uint64_t source_inflated(const struct source *s);
uint64_t source_consumed(const struct source *s);
/* A snapshot of the inflater, about 40 KB, from which any source that inflates the same file can resume. */
struct bookmark;
struct bookmark *source_bookmark(struct source *s);
void source_resume(struct source *s, struct bookmark *mark);
void bookmark_free(struct bookmark *mark);

struct bytes source_fill(struct source *s, uint64_t offset, size_t len);

/* At least `len` bytes from `offset`, or fewer if the source ends first. Valid until the next call. */
static inline struct bytes source_window(struct source *s, uint64_t offset, size_t len)
{
    const uint64_t skip = offset - s->window_offset;
    if (skip <= s->window.len && len <= s->window.len - skip)
        return bytes_at(s->window.data + skip, s->window.len - skip);
    return source_fill(s, offset, len);
}

/* As source_window, but no more than `len` bytes. */
static inline struct bytes source_read(struct source *s, uint64_t offset, size_t len)
{
    const struct bytes window = source_window(s, offset, len);
    return bytes_at(window.data, MIN(window.len, len));
}

/* The CRC-32C of a range, through a small window. False if the source ends first. */
bool source_checksum(struct source *s, struct extent range, uint32_t *crc);
/* The same, straight from the file, with no read-ahead and leaving the window as it is. */
bool source_checksum_exactly(struct source *s, struct extent range, uint32_t *crc);
