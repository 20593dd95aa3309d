#include "format/wandb/frame.h"

#include "base/limits.h"

#include <zlib.h>

/* The first four are as in the file. */
enum chunk_type { CHUNK_WHOLE = 1, CHUNK_FIRST, CHUNK_MIDDLE, CHUNK_LAST, CHUNK_BAD, CHUNK_UNFINISHED };

enum { LENGTH_AT = 4, TYPE_AT = 6 };

struct chunk {
    enum chunk_type type;
    uint64_t start, end;
    uint32_t checksum;
    struct bytes payload; /* empty in a bad chunk whose length is impossible */
};

static uint64_t room_in_block(uint64_t offset)
{
    return FRAME_BLOCK - offset % FRAME_BLOCK;
}

static uint64_t after_padding(uint64_t offset)
{
    return room_in_block(offset) < FRAME_CHUNK_HEADER ? offset + room_in_block(offset) : offset;
}

/* It covers the type and the payload. */
static uint32_t checksum_of(const uint8_t *chunk, size_t len)
{
    return (uint32_t)crc32_z(0, chunk + TYPE_AT, len + 1);
}

/* A bad chunk's length is trusted, since it is often intact. If it is not, reading recovers at the next block. */
static inline struct chunk read_chunk(struct source *source, uint64_t offset)
{
    struct chunk c = {.type = CHUNK_UNFINISHED, .start = after_padding(offset)};
    struct bytes window = source_window(source, c.start, FRAME_CHUNK_HEADER);
    if (window.len < FRAME_CHUNK_HEADER)
        return c;
    const size_t len = load_u16(window.data + LENGTH_AT);
    const uint8_t type = window.data[TYPE_AT];
    const bool fits = FRAME_CHUNK_HEADER + len <= room_in_block(c.start);
    c.end = c.start + (fits ? FRAME_CHUNK_HEADER + len : room_in_block(c.start));
    c.payload.len = fits ? len : 0;
    if (!fits || type < CHUNK_WHOLE || type > CHUNK_LAST) {
        c.type = CHUNK_BAD;
        return c;
    }
    window = source_window(source, c.start, FRAME_CHUNK_HEADER + len);
    if (window.len < FRAME_CHUNK_HEADER + len)
        return c;
    c.payload.data = window.data + FRAME_CHUNK_HEADER;
    c.checksum = load_u32(window.data);
    c.type = c.checksum == checksum_of(window.data, len) ? (enum chunk_type)type : CHUNK_BAD;
    return c;
}

static bool starts_record(const struct chunk *c)
{
    return c->type == CHUNK_WHOLE || c->type == CHUNK_FIRST;
}

static bool is_zero_to_end(struct source *source, uint64_t offset)
{
    for (struct bytes window; (window = source_window(source, offset, 1)).len; offset += window.len)
        if (window.data[0] || memcmp(window.data, window.data + 1, window.len - 1) != 0)
            return false;
    return true;
}

/* The damage starts at the reader's offset, and the next record at `from` or later. It is only an unfinished write if
 * there are zeros from `zeros_from` to the end. */
static enum frame_result pass_damage(struct frame_reader *r, uint64_t from, uint64_t zeros_from, const char *cause,
                                     struct frame *out)
{
    struct chunk c;
    while (c = read_chunk(r->source, from), !starts_record(&c) && c.type != CHUNK_UNFINISHED)
        from = c.end;
    if (c.type == CHUNK_UNFINISHED) {
        const bool is_unwritten = zeros_from < r->source->size && is_zero_to_end(r->source, zeros_from);
        *out = (struct frame){{r->offset, r->source->size - r->offset}, .cause = is_unwritten ? NULL : cause};
        return FRAME_END;
    }
    *out = (struct frame){{r->offset, from - r->offset}, .cause = cause};
    r->offset = from;
    return FRAME_DAMAGED;
}

static enum frame_result pass_chunk(struct frame_reader *r, const struct chunk *c, struct frame *out)
{
    if (c->type != CHUNK_BAD)
        return pass_damage(r, starts_record(c) ? c->start : c->end, UINT64_MAX, "a part of the record is missing", out);
    const uint64_t last_byte = MIN(c->start + FRAME_CHUNK_HEADER + c->payload.len, r->source->size) - 1;
    return pass_damage(r, c->end, last_byte, "bad checksum", out);
}

/* NULL if it is good, as far as it goes. Sets how many of its bytes are. */
static const char *header_fault(struct bytes header, size_t *good)
{
    for (*good = 0; *good < header.len; ++*good)
        if (header.data[*good] != (uint8_t)FRAME_SIGNATURE[*good])
            return *good < strlen(FRAME_SIGNATURE) ? "not the header of a W&B file"
                                                   : "an unknown version of W&B's format";
    return NULL;
}

enum frame_result frame_next(struct frame_reader *r, struct frame *out)
{
    if (r->offset == 0) {
        const struct bytes header = source_read(r->source, 0, FRAME_FILE_HEADER);
        size_t good;
        const char *const fault = header_fault(header, &good);
        if (fault)
            return pass_damage(r, FRAME_FILE_HEADER, good, fault, out);
    }
    const uint64_t start = MAX(r->offset, FRAME_FILE_HEADER);
    struct chunk c = read_chunk(r->source, start);
    struct bytes payload = c.payload;
    bool is_whole = c.type == CHUNK_WHOLE;
    if (c.type == CHUNK_FIRST) {
        buffer_truncate(&r->joined, 0);
        do {
            buffer_add(&r->joined, c.payload);
            c = read_chunk(r->source, c.end);
            if (r->joined.len + c.payload.len > LIMIT_WANDB_RECORD_BYTES)
                return pass_damage(r, c.start, UINT64_MAX, "record longer than the limit of 64 MiB", out);
        } while (c.type == CHUNK_MIDDLE);
        is_whole = c.type == CHUNK_LAST;
        if (is_whole)
            buffer_add(&r->joined, c.payload);
        payload = buffer_bytes(&r->joined);
    }
    if (c.type == CHUNK_UNFINISHED) {
        *out = (struct frame){0};
        return FRAME_END;
    }
    if (!is_whole)
        return pass_chunk(r, &c, out);
    *out = (struct frame){{start, c.end - start}, payload, c.start, c.checksum};
    r->offset = c.end;
    return FRAME_RECORD;
}

bool frame_seek(struct frame_reader *r, uint64_t limit)
{
    for (uint64_t at = MAX(r->offset - r->offset % FRAME_BLOCK, FRAME_FILE_HEADER); at < limit;) {
        const struct chunk c = read_chunk(r->source, at);
        if (c.type == CHUNK_UNFINISHED)
            break;
        if (at >= r->offset && starts_record(&c)) {
            r->offset = at;
            return true;
        }
        at = c.end;
    }
    return false;
}

void frame_write(struct buffer *out, uint64_t written, struct bytes payload)
{
    if (written + out->len == 0)
        buffer_add(out, bytes_at(FRAME_SIGNATURE, FRAME_FILE_HEADER));
    for (bool is_first = true; is_first || payload.len; is_first = false) {
        const size_t padding = after_padding(written + out->len) - (written + out->len);
        memset(buffer_extend(out, padding), 0, padding);
        const uint16_t len = (uint16_t)MIN(payload.len, room_in_block(written + out->len) - FRAME_CHUNK_HEADER);
        const bool is_last = len == payload.len;
        const size_t start = out->len;
        buffer_extend(out, FRAME_CHUNK_HEADER);
        buffer_add(out, bytes_at(payload.data, len));
        uint8_t *const chunk = (uint8_t *)out->at + start;
        chunk[TYPE_AT] = is_first ? (is_last ? CHUNK_WHOLE : CHUNK_FIRST) : (is_last ? CHUNK_LAST : CHUNK_MIDDLE);
        memcpy(chunk + LENGTH_AT, &len, sizeof len);
        memcpy(chunk, &(uint32_t){checksum_of(chunk, len)}, sizeof(uint32_t));
        payload = bytes_from(payload, len);
    }
}
