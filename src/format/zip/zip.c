#define ZLIB_CONST
#include "format/zip/zip.h"

#include "base/human.h"
#include "base/limits.h"

#include <unzip.h>

enum { LOCAL_NAME_LENGTH_AT = 26, LOCAL_EXTRA_LENGTH_AT = 28, LOCAL_HEADER_BYTES = 30 };
enum { ENTRY_PACKED_SIZE_AT = 20, ENTRY_SIZE_AT = 24, ENTRY_OFFSET_AT = 42, ENTRY_BYTES = 46 };
enum { FLAG_ENCRYPTED = 1, ZIP64_FIELD = 1, READ_STEP = 256 << 10 };

/* A source as the stream that minizip expects. */
struct stream {
    struct source *source;
    struct extent range;
    uint64_t at; /* within the range */
};

static void *stream_open(void *stream, const void *name, int mode)
{
    (void)name, (void)mode;
    return stream;
}

static uLong stream_read(void *opaque, void *stream, void *out, uLong len)
{
    (void)opaque;
    struct stream *const s = stream;
    const struct bytes got = source_read(s->source, s->range.offset + s->at, len);
    memcpy(out, got.data, got.len);
    s->at += got.len;
    return got.len;
}

static ZPOS64_T stream_tell(void *opaque, void *stream)
{
    (void)opaque;
    return ((struct stream *)stream)->at;
}

static long stream_seek(void *opaque, void *stream, ZPOS64_T offset, int origin)
{
    (void)opaque;
    struct stream *const s = stream;
    s->at = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR ? s->at : origin == ZLIB_FILEFUNC_SEEK_END ? s->range.len : 0);
    return s->at <= s->range.len ? 0 : -1;
}

static int stream_close(void *opaque, void *stream)
{
    (void)opaque, (void)stream;
    return 0;
}

/* minizip asks this after a short read, and would take 0 to mean that it may go on with zeros. */
static int stream_failed(void *opaque, void *stream)
{
    (void)opaque, (void)stream;
    return 1;
}

struct bytes zip_first_name(struct bytes head)
{
    if (head.len < LOCAL_HEADER_BYTES || !bytes_starts(head, "PK\3\4"))
        return bytes_of("");
    const size_t len = load_u16(head.data + LOCAL_NAME_LENGTH_AT);
    return bytes_at(head.data + LOCAL_HEADER_BYTES, MIN(len, head.len - LOCAL_HEADER_BYTES));
}

static int by_name(const void *left, const void *right)
{
    const struct bytes a = ((const struct zip_member *)left)->name, b = ((const struct zip_member *)right)->name;
    const int order = memcmp(a.data, b.data, MIN(a.len, b.len));
    return order ? order : ORDER(a.len, b.len);
}

/* Takes a member's sizes and offset from its entry in the directory. minizip does not give the offset, and the version
 * in Debian 12 and Ubuntu 22.04 skips the zip64 field on 64-bit machines. */
static bool read_place(struct zip_member *m, struct source *s, uint64_t offset, size_t extra_len)
{
    const size_t extra_at = ENTRY_BYTES + m->name.len;
    const struct bytes entry = source_read(s, offset, extra_at + extra_len);
    if (entry.len < extra_at + extra_len || !bytes_starts(entry, "PK\1\2"))
        return false;
    struct bytes wide = {0};
    for (struct bytes rest = bytes_from(entry, extra_at); rest.len >= 4;) {
        const struct bytes field = bytes_at(rest.data + 4, MIN(load_u16(rest.data + 2), rest.len - 4));
        wide = load_u16(rest.data) == ZIP64_FIELD ? field : wide;
        rest = bytes_from(rest, 4 + field.len);
    }
    static const size_t places[] = {ENTRY_SIZE_AT, ENTRY_PACKED_SIZE_AT, ENTRY_OFFSET_AT};
    uint64_t *const values[] = {&m->size, &m->packed_size, &m->header_offset};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        *values[i] = load_u32(entry.data + places[i]);
        if (*values[i] == UINT32_MAX && wide.len >= sizeof(uint64_t)) {
            *values[i] = load_u64(wide.data);
            wide = bytes_from(wide, sizeof(uint64_t));
        }
    }
    return true;
}

static enum zip_packing packing_of(const unz_file_info64 *info)
{
    if (info->flag & FLAG_ENCRYPTED)
        return PACKING_ENCRYPTED;
    if (info->compression_method == Z_DEFLATED)
        return PACKING_DEFLATED;
    return info->compression_method ? PACKING_OTHER : PACKING_STORED;
}

static bool list_members(struct zip *z, unzFile archive, struct source *s, uint64_t start, struct error *err)
{
    char name[UINT16_MAX + 1];
    unz_global_info64 whole;
    unzGetGlobalInfo64(archive, &whole);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        unz_file_info64 info;
        if ((i ? unzGoToNextFile(archive) : unzGoToFirstFile(archive)) != UNZ_OK ||
            unzGetCurrentFileInfo64(archive, &info, name, sizeof name, NULL, 0, NULL, 0) != UNZ_OK)
            return FAIL(err, "the zip directory is damaged");
        if (i == LIMIT_ZIP_MEMBERS || z->names.total > LIMIT_ZIP_NAME_BYTES)
            return FAIL(err, "the zip directory is past the limit of %s members or %s of names",
                        human_exact(number_u64(LIMIT_ZIP_MEMBERS)).text, human_bytes(LIMIT_ZIP_NAME_BYTES).text);
        struct zip_member m = {.name = arena_copy(&z->names, bytes_at(name, info.size_filename)),
                               .crc = (uint32_t)info.crc,
                               .packing = packing_of(&info)};
        if (!read_place(&m, s, start + unzGetOffset64(archive), info.size_file_extra))
            return FAIL(err, "the zip directory is damaged");
        m.header_offset += start;
        VEC_PUSH(&z->members, m);
    }
    return true;
}

bool zip_list_within(struct zip *z, struct source *s, struct extent range, struct error *err)
{
    struct stream stream = {s, range};
    zlib_filefunc64_def calls = {stream_open, stream_read,  NULL,          stream_tell,
                                 stream_seek, stream_close, stream_failed, &stream};
    unzFile archive = unzOpen2_64("", &calls);
    const bool listed = archive
                            ? list_members(z, archive, s, range.offset, err)
                            : FAIL(err, "cut short or still being written: the zip directory at its end is missing");
    unzClose(archive);
    VEC_SORT(&z->members, by_name);
    if (!listed && s->error.text[0])
        *err = s->error;
    return listed;
}

bool zip_list(struct zip *z, struct source *s, struct error *err)
{
    return zip_list_within(z, s, (struct extent){0, s->size}, err);
}

const struct zip_member *zip_member_copy(const struct zip_member *m, struct arena *arena)
{
    struct zip_member *const copy = memcpy(ARENA_NEW(arena, struct zip_member, 1), m, sizeof *copy);
    copy->name = arena_copy(arena, m->name);
    return copy;
}

void zip_free(struct zip *z)
{
    VEC_FREE(&z->members);
    arena_free(&z->names);
}

const struct zip_member *zip_find(const struct zip *z, struct bytes name)
{
    const struct zip_member wanted = {.name = name};
    return z->members.len ? bsearch(&wanted, z->members.at, z->members.len, sizeof wanted, by_name) : NULL;
}

bool zip_locate(struct source *s, const struct zip_member *m, struct extent *out, struct error *err)
{
    const struct bytes header = source_read(s, m->header_offset, LOCAL_HEADER_BYTES);
    if (s->error.text[0])
        return FAIL(err, "%s", s->error.text);
    if (header.len < LOCAL_HEADER_BYTES || !bytes_starts(header, "PK\3\4") ||
        load_u16(header.data + LOCAL_NAME_LENGTH_AT) != m->name.len ||
        (m->packing == PACKING_STORED && m->packed_size != m->size))
        return FAIL(err, "the zip header of %s is damaged", m->name.data);
    const uint64_t header_len = LOCAL_HEADER_BYTES + m->name.len + load_u16(header.data + LOCAL_EXTRA_LENGTH_AT);
    *out = (struct extent){m->header_offset + header_len, m->packed_size};
    return (out->offset <= s->size && out->len <= s->size - out->offset) ||
           FAIL(err, "%s is cut short: the file ends too soon", m->name.data);
}

/* The size is untrusted, so memory is allocated as the bytes arrive. */
static bool inflate_member(struct source *s, struct extent place, uint64_t size, struct buffer *out)
{
    z_stream z = {0};
    if (inflateInit2(&z, -MAX_WBITS) != Z_OK)
        out_of_memory();
    int result = Z_OK;
    while (result == Z_OK && z.total_out < size) {
        const struct bytes in =
            source_read(s, place.offset + z.total_in, MIN(place.len - z.total_in, MIN(size, READ_STEP)));
        z.next_in = in.data;
        z.avail_in = (uInt)in.len;
        z.avail_out = (uInt)MIN(size - z.total_out, READ_STEP);
        z.next_out = (Bytef *)buffer_extend(out, z.avail_out);
        result = inflate(&z, Z_NO_FLUSH);
        buffer_truncate(out, out->len - z.avail_out);
    }
    const bool is_whole = z.total_out == size;
    inflateEnd(&z);
    return is_whole;
}

static bool copy_member(struct source *s, struct extent place, struct buffer *out)
{
    for (uint64_t done = 0; done < place.len;) {
        const struct bytes part = source_read(s, place.offset + done, MIN(place.len - done, READ_STEP));
        if (!part.len)
            return false;
        buffer_add(out, part);
        done += part.len;
    }
    return true;
}

bool zip_read_start(struct source *s, const struct zip_member *m, size_t len, struct buffer *out, struct error *err)
{
    struct extent place;
    if (m->packing > PACKING_DEFLATED)
        return FAIL(err, "%s is %s", m->name.data,
                    m->packing == PACKING_ENCRYPTED ? "encrypted" : "compressed by a method other than deflate");
    if (!zip_locate(s, m, &place, err))
        return false;
    const size_t start = out->len;
    len = MIN(len, m->size);
    if (m->packing == PACKING_STORED ? copy_member(s, (struct extent){place.offset, len}, out)
                                     : inflate_member(s, place, len, out))
        return true;
    buffer_truncate(out, start);
    return s->error.text[0] ? FAIL(err, "%s", s->error.text) : FAIL(err, "%s is damaged", m->name.data);
}

bool zip_read(struct source *s, const struct zip_member *m, size_t limit, struct buffer *out, struct error *err)
{
    const size_t start = out->len;
    if (m->size > limit)
        return FAIL(err, "%s takes %s, past the limit of %s", m->name.data, human_bytes(m->size).text,
                    human_bytes(limit).text);
    if (!zip_read_start(s, m, m->size, out, err))
        return false;
    if (!m->crc || crc32_z(0, buffer_bytes(out).data + start, m->size) == m->crc)
        return true;
    buffer_truncate(out, start);
    return FAIL(err, "%s fails its checksum", m->name.data);
}
