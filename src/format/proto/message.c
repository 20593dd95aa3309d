#include "format/proto/message.h"

#include "base/limits.h"
#include "format/proto/wire.h"

enum depth { SHALLOW, TOO_DEEP, UNWALKABLE };

/* protobuf-c recurses without a limit. A level takes two bytes at least, so short messages need no look. */
static enum depth measure(const ProtobufCMessageDescriptor *type, struct bytes bytes, size_t levels_left)
{
    enum depth depth = SHALLOW;
    while (depth == SHALLOW && bytes.len > 2 * levels_left) {
        struct wire_field f;
        if (!levels_left || !wire_next(&bytes, &f))
            return levels_left ? UNWALKABLE : TOO_DEEP;
        const ProtobufCFieldDescriptor *const field = protobuf_c_message_descriptor_get_field(type, f.number);
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE)
            depth = measure(field->descriptor, f.bytes, levels_left - 1);
    }
    return depth;
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void keep(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void *message_unpack(const ProtobufCMessageDescriptor *type, struct bytes bytes, struct arena *arena, struct error *err)
{
    ProtobufCAllocator allocator = {allocate, keep, arena};
    const enum depth depth = measure(type, bytes, LIMIT_NESTING);
    void *const message = depth == SHALLOW ? protobuf_c_message_unpack(type, &allocator, bytes.len, bytes.data) : NULL;
    if (depth == TOO_DEEP)
        error_set(err, "messages nest deeper than the limit of %d", LIMIT_NESTING);
    else if (!message)
        error_set(err, "malformed %s message", type->short_name);
    return message;
}
