/* protobuf-c, made safe for untrusted bytes. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <protobuf-c/protobuf-c.h>

/* The message lives in the arena. NULL, with the reason, if it is malformed or nests too deeply. */
void *message_unpack(const ProtobufCMessageDescriptor *type, struct bytes bytes, struct arena *arena,
                     struct error *err);

static inline struct bytes message_bytes(ProtobufCBinaryData field)
{
    return field.len ? bytes_at(field.data, field.len) : bytes_of("");
}
