#include "support/zips.h"

#include "support/files.h"

#include <zlib.h>

enum { ZIP_VERSION = 45, ZIP64_FIELD = 1, ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };

struct sizes {
    enum zip_method method;
    uint64_t crc, packed, size;
};

static void put(struct buffer *out, uint64_t value, size_t len)
{
    buffer_add(out, bytes_at(&value, len));
}

/* What the two headers of a member have in common. */
static void put_common(struct buffer *out, bool is_zip64, const char *name, struct sizes s, size_t extra_len)
{
    put(out, ZIP_VERSION, 4);
    put(out, s.method, 6); /* and no time */
    put(out, s.crc, 4);
    put(out, is_zip64 ? UINT32_MAX : s.packed, 4);
    put(out, is_zip64 ? UINT32_MAX : s.size, 4);
    put(out, strlen(name), 2);
    put(out, is_zip64 ? 4 + extra_len : 0, 2);
}

static void put_name(struct buffer *out, bool is_zip64, const char *name, struct bytes extra)
{
    buffer_puts(out, name);
    if (is_zip64) {
        put(out, ZIP64_FIELD, 2);
        put(out, extra.len, 2);
        buffer_add(out, extra);
    }
}

static void add_headers(struct zip_writer *w, const char *name, struct sizes s)
{
    const uint64_t offset = w->skipped + w->out.len, extra[] = {s.size, s.packed, offset};
    buffer_puts(&w->out, "PK\3\4");
    put_common(&w->out, w->is_zip64, name, s, 2 * sizeof *extra);
    put_name(&w->out, w->is_zip64, name, bytes_at(extra, 2 * sizeof *extra));

    buffer_puts(&w->directory, "PK\1\2");
    put(&w->directory, ZIP_VERSION, 2);
    put_common(&w->directory, w->is_zip64, name, s, sizeof extra);
    put(&w->directory, 0, 6); /* comment, disk and internal attributes */
    put(&w->directory, 0, 4);
    put(&w->directory, w->is_zip64 ? UINT32_MAX : offset, 4);
    put_name(&w->directory, w->is_zip64, name, bytes_at(extra, sizeof extra));
    w->count++;
}

void zip_writer_add(struct zip_writer *w, const char *name, struct bytes content, enum zip_method method)
{
    struct buffer stream = {0};
    struct bytes packed = content;
    if (method == ZIP_DEFLATED) {
        compress_append(&stream, content, COMPRESS_ZLIB, true);
        packed = bytes_at(stream.at + ZLIB_HEADER, stream.len - ZLIB_HEADER - ZLIB_TRAILER);
    }
    add_headers(w, name, (struct sizes){method, crc32_z(0, content.data, content.len), packed.len, content.len});
    buffer_add(&w->out, packed);
    buffer_free(&stream);
}

void zip_writer_add_hole(struct zip_writer *w, const char *name, uint64_t size)
{
    add_headers(w, name, (struct sizes){ZIP_STORED, 0, size, size});
    w->skipped += size;
}

static void put_zip64_end(struct zip_writer *w, uint64_t start)
{
    buffer_puts(&w->out, "PK\6\6");
    put(&w->out, 44, 8); /* the length of the rest */
    put(&w->out, ZIP_VERSION << 16 | ZIP_VERSION, 4);
    const uint64_t fields[] = {0, w->count, w->count, w->directory.len, start};
    buffer_add(&w->out, bytes_at(fields, sizeof fields));
    buffer_puts(&w->out, "PK\6\7");
    put(&w->out, 0, 4);
    put(&w->out, start + w->directory.len, 8);
    put(&w->out, 1, 4);
}

void zip_writer_finish(struct zip_writer *w)
{
    const uint64_t start = w->skipped + w->out.len;
    buffer_add(&w->out, buffer_bytes(&w->directory));
    if (w->is_zip64)
        put_zip64_end(w, start);
    buffer_puts(&w->out, "PK\5\6");
    put(&w->out, 0, 4);
    for (int i = 0; i < 2; i++)
        put(&w->out, MIN(w->count, UINT16_MAX), 2);
    put(&w->out, w->directory.len, 4);
    put(&w->out, w->is_zip64 ? UINT32_MAX : start, 4);
    put(&w->out, 0, 2);
    buffer_free(&w->directory);
}
