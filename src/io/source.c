#include "io/source.h"

#include "base/clock.h"
#include "base/human.h"
#include "base/limits.h"
#include "base/path.h"
#include "io/crc32c.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

/* Reading ahead starts small after a jump, so that skipped payloads stay unread, and doubles while reading goes on. */
enum { LEAST_READ_AHEAD = 4 << 10, MOST_READ_AHEAD = 128 << 10, GZIP_OR_ZLIB = 32 + MAX_WBITS };

struct inflater {
    struct source compressed;
    z_stream stream;
    uint64_t consumed, produced;
    bool is_cut_short;
};

void source_open_memory(struct source *s, struct bytes memory)
{
    *s = (struct source){.window = memory.len ? memory : bytes_of(""), .size = memory.len, .fd = -1};
}

bool source_open(struct source *s, const char *path)
{
    struct file_status status = {0};
    source_open_memory(s, bytes_of(""));
    s->fd = file_open(path);
    const int failure = s->fd < 0 ? errno : file_stat_open(s->fd, &status);
    if (failure)
        return FAIL(&s->error, "%s", error_describe(failure));
    if (status.type != TYPE_REGULAR)
        return FAIL(&s->error, "not a regular file");
    s->stamp = status.stamp;
    s->size = s->stamp.size;
    return true;
}

/* Takes over a descriptor that can only be read forwards. */
static void open_pipe(struct source *s, int fd)
{
    *s = (struct source){.window = bytes_of(""), .size = UINT64_MAX, .fd = fd, .is_pipe = true};
}

static bool lies_beside(const char *real, const char *owner)
{
    char *const folder = path_directory(owner);
    char *const real_folder = realpath(folder, NULL);
    char *const real_owner = realpath(owner, NULL);
    const bool is_under = real_folder && path_is_within(bytes_of(real), path_trim(bytes_of(real_folder)));
    const bool is_next_to = real_owner && bytes_equal(path_folder(bytes_of(real)), path_folder(bytes_of(real_owner)));
    free(folder);
    free(real_folder);
    free(real_owner);
    return is_under || is_next_to;
}

bool source_open_beside(struct source *s, const char *owner, const char *path)
{
    source_open_memory(s, bytes_of(""));
    char *const real = realpath(path, NULL);
    if (!real)
        return FAIL(&s->error, "%s", error_describe(errno));
    const bool opens = lies_beside(real, owner)
                           ? source_open(s, real)
                           : FAIL(&s->error, "it lies outside the model's directory, and is not read");
    free(real);
    return opens;
}

bool source_open_stream(struct source *s, const char *path)
{
    struct file_status status;
    const bool is_input = strcmp(path, "-") == 0;
    if (!is_input && (file_stat(path, &status) != 0 || status.type != TYPE_SPECIAL))
        return source_open(s, path);
    open_pipe(s, is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
    return s->fd >= 0 || FAIL(&s->error, "%s", error_describe(errno));
}

void source_close(struct source *s)
{
    if (s->inflater) {
        inflateEnd(&s->inflater->stream);
        source_close(&s->inflater->compressed);
        free(s->inflater);
    }
    if (s->fd >= 0)
        close(s->fd);
    free(s->buffer);
    source_open_memory(s, bytes_of(""));
}

void source_replace(struct source *s, struct buffer *content)
{
    const struct file_stamp stamp = s->stamp;
    source_close(s);
    source_open_memory(s, buffer_bytes(content));
    s->stamp = stamp;
    s->buffer = (uint8_t *)content->at;
    *content = (struct buffer){0};
}

/* Deflate, with a window of any size and no preset dictionary. */
static bool is_zlib_header(uint8_t method, uint8_t flags)
{
    enum { LARGEST_WINDOW = 7, HAS_DICTIONARY = 0x20, CHECK_DIVISOR = 31 };
    return (method & 0x0F) == Z_DEFLATED && method >> 4 <= LARGEST_WINDOW && !(flags & HAS_DICTIONARY) &&
           (method << 8 | flags) % CHECK_DIVISOR == 0;
}

bool source_try_inflate(struct source *s)
{
    const struct bytes head = source_read(s, 0, 3);
    const bool zlib = head.len == 3 && is_zlib_header(head.data[0], head.data[1]);
    if (!zlib && !bytes_is(head, "\x1f\x8b\x08"))
        return false;
    struct inflater *const z = xcalloc(1, sizeof *z);
    if (inflateInit2(&z->stream, GZIP_OR_ZLIB) != Z_OK)
        out_of_memory();
    z->compressed = *s;
    *s = (struct source){.window = bytes_of(""), .size = UINT64_MAX, .stamp = s->stamp, .fd = -1, .inflater = z};
    return true;
}

bool source_failed_to_inflate(const struct source *s)
{
    return s->error.text[0] && s->inflater && !s->inflater->compressed.error.text[0];
}

bool source_is_cut_short(const struct source *s)
{
    return s->inflater && s->inflater->is_cut_short && !s->error.text[0];
}

bool source_ends_with_flush(struct source *s)
{
    static const uint8_t mark[] = {0, 0, 0xFF, 0xFF};
    struct source *const file = &s->inflater->compressed;
    return file->size >= sizeof mark &&
           bytes_equal(source_read(file, file->size - sizeof mark, sizeof mark), bytes_at(mark, sizeof mark));
}

double source_quiet_seconds(const struct source *s)
{
    return clock_wall() - file_stamp_modified(&s->stamp);
}

bool source_refresh(struct source *s)
{
    struct file_status status;
    const int failure = file_stat_open(s->fd, &status);
    s->window.len = 0;
    s->stamp = status.stamp;
    s->size = status.stamp.size;
    return !failure || FAIL(&s->error, "%s", error_describe(failure));
}

struct bookmark {
    z_stream stream;
    uint64_t consumed, produced;
};

uint64_t source_inflated(const struct source *s)
{
    return s->inflater->produced;
}

uint64_t source_consumed(const struct source *s)
{
    return s->inflater->consumed;
}

struct bookmark *source_bookmark(struct source *s)
{
    struct bookmark *const mark = xmalloc(sizeof *mark);
    *mark = (struct bookmark){.consumed = s->inflater->consumed, .produced = s->inflater->produced};
    if (inflateCopy(&mark->stream, &s->inflater->stream) != Z_OK)
        out_of_memory();
    return mark;
}

void source_resume(struct source *s, struct bookmark *mark)
{
    struct inflater *const z = s->inflater;
    inflateEnd(&z->stream);
    if (inflateCopy(&z->stream, &mark->stream) != Z_OK)
        out_of_memory();
    z->consumed = mark->consumed;
    s->window_offset = z->produced = mark->produced;
    s->window.len = 0;
}

void bookmark_free(struct bookmark *mark)
{
    if (mark)
        inflateEnd(&mark->stream);
    free(mark);
}

/* Returns 0 at the end. A stream without its trailer is one still being written, which is not an error. */
static size_t inflate_some(struct source *s, uint8_t *out, size_t len)
{
    struct inflater *const z = s->inflater;
    const uInt room = (uInt)MIN(len, MOST_READ_AHEAD);
    z->stream.next_out = out;
    z->stream.avail_out = room;
    while (z->stream.avail_out == room && !s->error.text[0]) {
        const struct bytes in = source_window(&z->compressed, z->consumed, 1);
        if (z->stream.total_in == 0 && in.len && in.data[0] == 0) {
            z->consumed++; /* padding after a member, or space that the next member has yet to fill */
            continue;
        }
        const uInt offered = (uInt)MIN(in.len, MOST_READ_AHEAD);
        z->stream.next_in = in.data;
        z->stream.avail_in = offered;
        const int result = inflate(&z->stream, Z_NO_FLUSH);
        z->consumed += offered - z->stream.avail_in;
        if (result == Z_BUF_ERROR) {
            s->error = z->compressed.error;
            z->is_cut_short = z->stream.total_in > 0;
            break;
        }
        if (result == Z_STREAM_END)
            inflateReset(&z->stream); /* another member may follow */
        else if (result != Z_OK)
            error_set(&s->error, "compressed data is damaged near offset %s (%s)",
                      human_exact(number_u64(z->consumed)).text, z->stream.msg ? z->stream.msg : "unreadable");
    }
    z->produced += room - z->stream.avail_out;
    if (z->produced > LIMIT_INFLATED_BYTES + LIMIT_INFLATED_RATIO * z->consumed)
        error_set(&s->error, "decompresses past the limit of 1 GiB plus %d times its size", LIMIT_INFLATED_RATIO);
    return room - z->stream.avail_out;
}

static size_t read_inflated(struct source *s, uint64_t offset, uint8_t *out, size_t len)
{
    struct inflater *const z = s->inflater;
    if (offset < z->produced) {
        inflateReset(&z->stream);
        z->consumed = z->produced = 0;
    }
    while (z->produced < offset)
        if (inflate_some(s, out, MIN(len, offset - z->produced)) == 0)
            return 0;
    return inflate_some(s, out, len);
}

static size_t read_some(struct source *s, uint64_t offset, uint8_t *out, size_t len)
{
    if (s->inflater)
        return read_inflated(s, offset, out, len);
    for (;;) {
        const ssize_t got = s->is_pipe ? read(s->fd, out, len) : pread(s->fd, out, len, (off_t)offset);
        if (got >= 0)
            return (size_t)got;
        if (errno != EINTR) {
            error_set(&s->error, "%s", error_describe(errno));
            return 0;
        }
    }
}

static bool reserve(struct source *s, size_t capacity)
{
    if (capacity <= s->capacity)
        return true;
    uint8_t *const grown = realloc(s->buffer, capacity);
    if (!grown)
        return FAIL(&s->error, "out of memory for a read of %s", human_bytes(capacity).text);
    s->window.data = s->buffer = grown;
    s->capacity = capacity;
    return true;
}

struct bytes source_fill(struct source *s, uint64_t offset, size_t len)
{
    const uint64_t skip = offset - s->window_offset;
    const bool adjoins = skip <= s->window.len;
    const struct bytes kept = adjoins ? bytes_from(s->window, skip) : bytes_of("");
    if (offset >= s->size || kept.len >= s->size - offset || s->error.text[0])
        return kept;
    if (s->is_pipe && !adjoins) {
        error_set(&s->error, "cannot seek in a pipe; save it to a file first");
        return kept;
    }
    if (kept.len)
        memmove(s->buffer, kept.data, kept.len);
    s->window = bytes_at(s->buffer ? s->buffer : kept.data, kept.len);
    s->window_offset = offset;
    s->read_ahead = adjoins ? CLAMP(s->read_ahead * 2, LEAST_READ_AHEAD, MOST_READ_AHEAD) : LEAST_READ_AHEAD;
    while (s->window.len < MIN(len, s->size - offset) && !s->error.text[0]) {
        /* When the size is unknown, `len` is untrusted, so grow the buffer only as bytes arrive. */
        const size_t trusted = s->size == UINT64_MAX ? MIN(len, 2 * s->window.len) : len;
        const size_t goal = MIN(MAX(trusted, s->window.len + s->read_ahead), s->size - offset);
        if (!reserve(s, goal))
            break;
        const size_t got = read_some(s, offset + s->window.len, s->buffer + s->window.len, goal - s->window.len);
        s->window.len += got;
        if (got == 0)
            s->size = offset + s->window.len;
    }
    return s->window;
}

bool source_checksum(struct source *s, struct extent range, uint32_t *crc)
{
    *crc = 0;
    for (uint64_t done = 0; done < range.len;) {
        const struct bytes part = source_read(s, range.offset + done, MIN(range.len - done, MOST_READ_AHEAD));
        if (part.len == 0)
            return false;
        *crc = crc32c_extend(*crc, part);
        done += part.len;
    }
    return true;
}

bool source_checksum_exactly(struct source *s, struct extent range, uint32_t *crc)
{
    uint8_t part[16 << 10];
    *crc = 0;
    for (uint64_t done = 0; done < range.len;) {
        const size_t got = read_some(s, range.offset + done, part, MIN(range.len - done, sizeof part));
        if (got == 0)
            return false;
        *crc = crc32c_extend(*crc, bytes_at(part, got));
        done += got;
    }
    return true;
}
