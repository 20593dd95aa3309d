/* Whatever protobuf-c takes for an Event, the hot path's walk must read alike. */
#include "format/proto/message.h"
#include "fuzz/fuzz.h"
#include "support/reference.h"

/* Where protobuf-c departs from TensorFlow, and the walk does not follow it: it accepts field 0 in a key with spare
 * bytes, and in merging two shapes it forgets the first one's unknown_rank. */
static bool misleads_reference(const ProtobufCMessageDescriptor *type, struct bytes bytes)
{
    size_t shapes = 0;
    while (bytes.len) {
        struct bytes key_bytes = bytes;
        uint64_t key;
        struct wire_field f;
        if (wire_varint(&key_bytes, &key) && (key < 8 || key >> 3 > UINT32_MAX))
            return true;
        if (!wire_next(&bytes, &f))
            return false;
        const ProtobufCFieldDescriptor *const field = protobuf_c_message_descriptor_get_field(type, f.number);
        if (!field || field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        shapes += field->descriptor == &pb__shape__descriptor;
        if (shapes > 1 || misleads_reference(field->descriptor, f.bytes))
            return true;
    }
    return false;
}

static void run(struct bytes input)
{
    struct arena arena = {0};
    struct error err;
    const Pb__Event *const expected = message_unpack(&pb__event__descriptor, input, &arena, &err);
    INSIST(reference_agrees(input, expected) || !expected || misleads_reference(&pb__event__descriptor, input));
    arena_free(&arena);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    enum { LONGEST = 600 };
    (void)e;
    if (record.len <= LONGEST)
        seed_add(out, record);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    (void)path;
    sow_events(out, content, sow_event);
}

const struct target wire_walk_target = {"wire_walk", run, sow};
