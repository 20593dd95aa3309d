/* Turns the protocol buffer text format into the wire format, for any message type. Fields that the type lacks are
 * checked for syntax and dropped. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <protobuf-c/protobuf-c.h>

/* `file` may be as editors save it: see text_encoding.h. Appends to `out`. Errors give the line and column; so does a
 * warning, which is left in *err on success, of the first name that is not one of its enum's. After an error nothing
 * is appended, unless the text merely ends too soon: then the complete parts are. */
bool text_format_parse(struct bytes file, const ProtobufCMessageDescriptor *type, struct buffer *out,
                       struct error *err);
