/* Protocol buffer fields, read in place. Inline, because every logged point passes through here. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

enum { WIRE_HEAD_MAX = 2 * VARINT_MAX };

struct wire_field {
    uint32_t number;
    enum wire_type type;
    uint64_t value;     /* a varint's value; for other types, the payload's length */
    struct bytes bytes; /* the payload; empty for a varint */
};

static inline bool wire_varint(struct bytes *in, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < in->len && i < VARINT_MAX; i++) {
        value |= (uint64_t)(in->data[i] & 0x7F) << 7 * i;
        if (in->data[i] < 0x80) {
            *in = bytes_at(in->data + i + 1, in->len - i - 1);
            *out = value;
            return true;
        }
    }
    return false;
}

/* Takes a field's key and length off the front of `in`, leaving the payload, which need not be there. */
static inline bool wire_head(struct bytes *in, struct wire_field *f)
{
    uint64_t key;
    if (!wire_varint(in, &key) || key < 8 || key >> 3 > UINT32_MAX)
        return false;
    f->number = (uint32_t)(key >> 3);
    f->type = (enum wire_type)(key & 7);
    f->bytes = bytes_at(in->data, 0);
    if (f->type == WIRE_VARINT || f->type == WIRE_BYTES)
        return wire_varint(in, &f->value);
    f->value = f->type == WIRE_FIXED64 ? 8 : 4;
    return f->type == WIRE_FIXED64 || f->type == WIRE_FIXED32;
}

static inline uint64_t wire_payload_len(const struct wire_field *f)
{
    return f->type == WIRE_VARINT ? 0 : f->value;
}

/* Takes one field off the front of `in`. False if it is malformed or `in` is empty. */
static inline bool wire_next(struct bytes *in, struct wire_field *f)
{
    if (!wire_head(in, f) || wire_payload_len(f) > in->len)
        return false;
    f->bytes = bytes_at(in->data, wire_payload_len(f));
    *in = bytes_at(in->data + f->bytes.len, in->len - f->bytes.len);
    return true;
}

void wire_put_varint(struct buffer *out, uint64_t value);
void wire_put_key(struct buffer *out, uint32_t number, enum wire_type type);
void wire_put_number(struct buffer *out, uint32_t number, uint64_t value);
void wire_put_bytes(struct buffer *out, uint32_t number, struct bytes bytes);
/* Starts a length-prefixed field whose payload is appended next. Pass the result to wire_end. */
size_t wire_begin(struct buffer *out, uint32_t number);
void wire_end(struct buffer *out, size_t begun);

/* Reads the head of the field at *at, going no further than `end`, and moves *at to its payload. */
bool wire_head_at(struct source *source, uint64_t *at, uint64_t end, struct wire_field *f);
