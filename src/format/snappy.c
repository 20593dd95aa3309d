#include "format/snappy.h"

#include "format/wire.h"

enum element { LITERAL, NEAR_COPY, COPY, FAR_COPY };
enum { SHORT_LITERALS = 60 };

static bool take_number(struct bytes *in, size_t len, uint64_t *out)
{
    *out = 0;
    if (len > in->len)
        return false;
    memcpy(out, in->data, len);
    *in = bytes_from(*in, len);
    return true;
}

static bool take_literal(struct bytes *in, uint64_t len, size_t room, struct buffer *out)
{
    if ((len >= SHORT_LITERALS && !take_number(in, len - SHORT_LITERALS + 1, &len)) || ++len > MIN(in->len, room))
        return false;
    buffer_add(out, bytes_at(in->data, len));
    *in = bytes_from(*in, len);
    return true;
}

static bool take_copy(struct bytes *in, uint8_t tag, size_t room, struct buffer *out)
{
    const bool is_near = (tag & 3) == NEAR_COPY;
    const size_t len = is_near ? (tag >> 2 & 7U) + 4 : (tag >> 2) + 1U;
    uint64_t back;
    if (!take_number(in, (size_t)1 << ((tag & 3) - 1), &back))
        return false;
    back |= is_near ? (tag & 0xE0U) << 3 : 0;
    if (!back || back > out->len || len > room)
        return false;
    /* Byte by byte, since a copy may overlap what it writes. */
    char *const to = buffer_extend(out, len);
    const char *const from = to - back;
    for (size_t i = 0; i < len; i++)
        to[i] = from[i];
    return true;
}

bool snappy_expand(struct bytes in, size_t most, struct buffer *out)
{
    uint64_t len;
    buffer_truncate(out, 0);
    if (!wire_varint(&in, &len) || len > most)
        return false;
    while (in.len) {
        const uint8_t tag = in.data[0];
        const size_t room = len - out->len;
        in = bytes_from(in, 1);
        if (!((tag & 3) == LITERAL ? take_literal(&in, tag >> 2, room, out) : take_copy(&in, tag, room, out)))
            return false;
    }
    return out->len == len;
}
