#include "support/examples.h"

#include "format/example/example.h"
#include "format/proto/wire.h"

void example_add(struct buffer *example, const char *name, struct bytes feature)
{
    const size_t features = wire_begin(example, 1);
    const size_t entry = wire_begin(example, 1);
    wire_put_bytes(example, 1, bytes_of(name));
    wire_put_bytes(example, 2, feature);
    wire_end(example, entry);
    wire_end(example, features);
}

/* A packed list of numbers is laid out as a list of one string is. */
static void add_list(struct buffer *example, const char *name, enum feature_type type, struct bytes content)
{
    struct buffer feature = {0};
    const size_t list = wire_begin(&feature, type);
    wire_put_bytes(&feature, 1, content);
    wire_end(&feature, list);
    example_add(example, name, buffer_bytes(&feature));
    buffer_free(&feature);
}

void example_add_int(struct buffer *example, const char *name, int64_t value)
{
    uint8_t packed[VARINT_MAX];
    add_list(example, name, FEATURE_INT, bytes_at(packed, (size_t)(varint_put(packed, (uint64_t)value) - packed)));
}

void example_add_float(struct buffer *example, const char *name, float value)
{
    add_list(example, name, FEATURE_FLOAT, bytes_at(&value, sizeof value));
}

void example_add_bytes(struct buffer *example, const char *name, struct bytes value)
{
    add_list(example, name, FEATURE_BYTES, value);
}
