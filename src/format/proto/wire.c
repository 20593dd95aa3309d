#include "format/proto/wire.h"

void wire_put_varint(struct buffer *out, uint64_t value)
{
    uint8_t encoded[VARINT_MAX];
    buffer_add(out, bytes_at(encoded, (size_t)(varint_put(encoded, value) - encoded)));
}

void wire_put_key(struct buffer *out, uint32_t number, enum wire_type type)
{
    wire_put_varint(out, (uint64_t)number << 3 | type);
}

void wire_put_number(struct buffer *out, uint32_t number, uint64_t value)
{
    wire_put_key(out, number, WIRE_VARINT);
    wire_put_varint(out, value);
}

void wire_put_bytes(struct buffer *out, uint32_t number, struct bytes bytes)
{
    wire_put_key(out, number, WIRE_BYTES);
    wire_put_varint(out, bytes.len);
    buffer_add(out, bytes);
}

size_t wire_begin(struct buffer *out, uint32_t number)
{
    wire_put_key(out, number, WIRE_BYTES);
    buffer_putc(out, 0); /* most lengths fit in this one byte */
    return out->len;
}

void wire_end(struct buffer *out, size_t begun)
{
    const size_t len = out->len - begun;
    uint8_t encoded[VARINT_MAX];
    const size_t extra = (size_t)(varint_put(encoded, len) - encoded) - 1;
    if (extra) {
        buffer_extend(out, extra);
        memmove(out->at + begun + extra, out->at + begun, len);
    }
    memcpy(out->at + begun - 1, encoded, extra + 1);
}

bool wire_head_at(struct source *source, uint64_t *at, uint64_t end, struct wire_field *f)
{
    const struct bytes head = source_read(source, *at, MIN(WIRE_HEAD_MAX, end - *at));
    struct bytes rest = head;
    if (!wire_head(&rest, f))
        return false;
    *at += head.len - rest.len;
    return true;
}
