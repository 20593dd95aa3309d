/* Copies a message out of a file without its bulk, so that images and weights are neither read nor held.
 *
 * A message type takes part by having a `left_in_file` field. Its large blobs and lists are emptied, and that field
 * is set to where the whole message lies. Large fields that we have no use for are dropped from any message. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"

#include <protobuf-c/protobuf-c.h>

enum { STRIP_BULK_BYTES = 4096 };

/* Appends to `out`; on failure, what came before the fault. */
bool proto_strip(struct source *source, struct extent place, const ProtobufCMessageDescriptor *type, struct buffer *out,
                 struct error *err);
