#include "format/proto/proto_strip.h"

#include "base/limits.h"
#include "format/proto/wire.h"

#include <inttypes.h>

struct stripper {
    struct source *source;
    struct buffer *out;
    struct error *err;
};

static bool malformed(const struct stripper *s, uint64_t offset)
{
    if (s->source->error.text[0])
        return FAIL(s->err, "%s", s->source->error.text);
    return FAIL(s->err, "malformed or cut short at offset %" PRIu64, offset);
}

static bool copy(const struct stripper *s, uint64_t from, uint64_t to)
{
    const struct bytes bytes = source_read(s->source, from, to - from);
    buffer_add(s->out, bytes);
    return bytes.len == to - from || malformed(s, from);
}

static void put_place(struct buffer *out, uint32_t number, struct extent place)
{
    const size_t begun = wire_begin(out, number);
    wire_put_number(out, 1, place.offset);
    wire_put_number(out, 2, place.len);
    wire_end(out, begun);
}

/* Of a file that was cut short, the whole nodes are worth having. */
static const ProtobufCMessageDescriptor *salvageable(const ProtobufCMessageDescriptor *type, uint32_t number)
{
    const ProtobufCFieldDescriptor *const field = protobuf_c_message_descriptor_get_field(type, number);
    const bool holds_nodes =
        field && (strcmp(field->name, "meta_graphs") == 0 || strcmp(field->name, "graph_def") == 0);
    return holds_nodes && field->type == PROTOBUF_C_TYPE_MESSAGE ? field->descriptor : NULL;
}

static bool strip_message(const struct stripper *s, struct extent place, const ProtobufCMessageDescriptor *type,
                          int depth);

static bool strip_field(const struct stripper *s, uint32_t number, struct extent payload,
                        const ProtobufCMessageDescriptor *type, int depth)
{
    const size_t begun = wire_begin(s->out, number);
    const bool whole = strip_message(s, payload, type, depth + 1);
    wire_end(s->out, begun);
    return whole;
}

static bool strip_message(const struct stripper *s, struct extent place, const ProtobufCMessageDescriptor *type,
                          int depth)
{
    if (depth > LIMIT_NESTING)
        return FAIL(s->err, "messages nest deeper than the limit of %d", LIMIT_NESTING);
    const ProtobufCFieldDescriptor *const marker =
        protobuf_c_message_descriptor_get_field_by_name(type, "left_in_file");
    const uint64_t end = place.offset + place.len;
    bool emptied = false;
    for (uint64_t at = place.offset; at < end;) {
        uint64_t after_head = at;
        struct wire_field f;
        if (!wire_head_at(s->source, &after_head, end, &f))
            return malformed(s, at);
        const struct extent payload = {after_head, wire_payload_len(&f)};
        if (payload.len > end - payload.offset) {
            if (salvageable(type, f.number))
                strip_field(s, f.number, (struct extent){payload.offset, end - payload.offset},
                            salvageable(type, f.number), depth);
            return malformed(s, at);
        }
        const bool large = payload.len > STRIP_BULK_BYTES;
        const ProtobufCFieldDescriptor *const field =
            large ? protobuf_c_message_descriptor_get_field(type, f.number) : NULL;
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE) {
            const size_t before = s->out->len;
            if (!strip_field(s, f.number, payload, field->descriptor, depth)) {
                buffer_truncate(s->out, salvageable(type, f.number) ? s->out->len : before);
                return false;
            }
        } else if (field && marker) {
            wire_put_bytes(s->out, f.number, bytes_of(""));
            emptied = true;
        } else if ((field || !large) && !copy(s, at, payload.offset + payload.len)) {
            return false;
        }
        at = payload.offset + payload.len;
    }
    if (emptied)
        put_place(s->out, marker->id, place);
    return true;
}

bool proto_strip(struct source *source, struct extent place, const ProtobufCMessageDescriptor *type, struct buffer *out,
                 struct error *err)
{
    return strip_message(&(struct stripper){source, out, err}, place, type, 0);
}
