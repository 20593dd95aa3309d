#include "format/tfevents/event.h"

#include "data/dtype.h"
#include "event.pb-c.h"
#include "format/proto/proto_strip.h"

enum { VALUE_TAG = 1, VALUE_NODE_NAME = 7, VALUE_METADATA = 9 };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE = 2, TENSOR_CONTENT = 4, TENSOR_FLOAT8 = 18 };
enum { SHAPE_DIM = 2, SHAPE_UNKNOWN_RANK = 3 };

bool event_parse_fields(struct bytes record, struct event *out)
{
    *out = (struct event){0};
    while (record.len) {
        struct wire_field f;
        if (!wire_next(&record, &f))
            return false;
        if (f.number == EVENT_WALL_TIME) {
            if (f.type != WIRE_FIXED64)
                return false;
            out->wall_time = load_f64(f.bytes.data);
        } else if (f.number == EVENT_STEP) {
            if (f.type != WIRE_VARINT)
                return false;
            out->step = (int64_t)f.value;
        } else if (f.number <= EVENT_META_GRAPH) {
            if (f.type != WIRE_BYTES)
                return false;
            out->kind = (enum event_kind)f.number;
            out->body = f.bytes;
        }
    }
    return true;
}

/* Leaves the last field with that number in *found, which is untouched if there is none. */
static bool find_field(struct bytes message, uint32_t number, enum wire_type type, struct wire_field *found)
{
    while (message.len) {
        struct wire_field f;
        if (!wire_next(&message, &f) || (f.number == number && f.type != type))
            return false;
        if (f.number == number)
            *found = f;
    }
    return true;
}

static bool parse_shape(struct bytes shape, bool *one_element)
{
    bool unknown_rank = false;
    while (shape.len) {
        struct wire_field f;
        struct wire_field size = {0};
        if (!wire_next(&shape, &f))
            return false;
        if (f.number == SHAPE_DIM && (f.type != WIRE_BYTES || !find_field(f.bytes, 1, WIRE_VARINT, &size)))
            return false;
        if (f.number == SHAPE_DIM && size.value != 1)
            *one_element = false;
        if (f.number == SHAPE_UNKNOWN_RANK)
            unknown_rank = f.value != 0;
    }
    *one_element = *one_element && !unknown_rank;
    return true;
}

/* The first entry of the tensor's typed list, packed or not. An empty list means zero. */
static bool parse_first_listed(struct bytes tensor, enum dtype dtype, struct summary_value *v)
{
    const struct dtype_info *const info = dtype_info(dtype);
    const bool as_varints = info->class != CLASS_FLOAT || info->size == 2;
    uint64_t bits = 0;
    for (struct wire_field f; wire_next(&tensor, &f);) {
        if (f.number != info->field || (f.type == WIRE_BYTES && f.bytes.len == 0))
            continue;
        if (as_varints) {
            bits = f.value;
            if (f.type != WIRE_VARINT && (f.type != WIRE_BYTES || !wire_varint(&f.bytes, &bits)))
                return false;
            bits = info->class == CLASS_BOOL ? bits != 0 : bits;
        } else {
            if (f.bytes.len < info->size || (f.type != WIRE_BYTES && f.bytes.len != info->size))
                return false;
            memcpy(&bits, f.bytes.data, info->size);
            v->float_at = dtype == DTYPE_FLOAT32 ? f.bytes.data : NULL;
        }
        break;
    }
    v->number = dtype_load(dtype, (const uint8_t *)&bits);
    return true;
}

static bool parse_tensor(struct bytes tensor, struct summary_value *v)
{
    enum dtype dtype = DTYPE_UNKNOWN;
    struct bytes content = {0};
    bool one_element = true;
    for (struct bytes rest = tensor; rest.len;) {
        struct wire_field f;
        if (!wire_next(&rest, &f))
            return false;
        if (f.number == TENSOR_DTYPE) {
            if (f.type != WIRE_VARINT)
                return false;
            dtype = dtype_base(dtype_from_number((int32_t)f.value));
        } else if (f.number == TENSOR_SHAPE) {
            if (f.type != WIRE_BYTES || !parse_shape(f.bytes, &one_element))
                return false;
        } else if (f.number == TENSOR_CONTENT) {
            if (f.type != WIRE_BYTES)
                return false;
            content = f.bytes;
        }
    }
    if (!one_element || !dtype_is_real(dtype) || (content.len && content.len != dtype_info(dtype)->size))
        return true;
    v->is_number = true;
    if (!content.len && dtype_info(dtype)->field == TENSOR_FLOAT8) { /* one string of bytes rather than a list */
        struct wire_field elements = {0};
        if (!find_field(tensor, TENSOR_FLOAT8, WIRE_BYTES, &elements))
            return false;
        content = elements.bytes.len ? elements.bytes : bytes_at("", 1);
    }
    if (!content.len)
        return parse_first_listed(tensor, dtype, v);
    v->number = dtype_load(dtype, content.data);
    v->float_at = dtype == DTYPE_FLOAT32 ? content.data : NULL;
    return true;
}

/* A message that occurs twice is merged, so what the later one leaves out stays. */
static bool parse_plugin(struct bytes plugin, struct summary_value *v)
{
    struct wire_field name = {0};
    struct wire_field content = {0};
    const bool valid = find_field(plugin, 1, WIRE_BYTES, &name) && find_field(plugin, 2, WIRE_BYTES, &content);
    v->plugin = name.bytes.len ? name.bytes : v->plugin;
    v->plugin_content = content.bytes.len ? content.bytes : v->plugin_content;
    return valid;
}

static bool parse_metadata(struct bytes metadata, struct summary_value *v)
{
    while (metadata.len) {
        struct wire_field f;
        if (!wire_next(&metadata, &f) || (f.number == 1 && (f.type != WIRE_BYTES || !parse_plugin(f.bytes, v))))
            return false;
    }
    return true;
}

static bool parse_value(struct bytes value, struct summary_value *v)
{
    struct bytes payload = {0};
    struct bytes node_name = {0};
    *v = (struct summary_value){0};
    while (value.len) {
        struct wire_field f;
        if (!wire_next(&value, &f))
            return false;
        if (f.number > VALUE_METADATA)
            continue;
        if (f.type != (f.number == FORM_SIMPLE ? WIRE_FIXED32 : WIRE_BYTES))
            return false;
        if (f.number == VALUE_TAG) {
            v->tag = f.bytes;
        } else if (f.number == VALUE_NODE_NAME) {
            node_name = f.bytes;
        } else if (f.number == VALUE_METADATA) {
            if (!parse_metadata(f.bytes, v))
                return false;
        } else {
            v->form = (enum value_form)f.number;
            payload = f.bytes;
        }
    }
    if (v->form == FORM_SIMPLE) {
        v->is_number = true;
        v->float_at = payload.data;
        v->number = number_f32(load_f32(payload.data));
    }
    if (v->form == FORM_TENSOR && !v->tag.len)
        v->tag = node_name;
    return v->form != FORM_TENSOR || parse_tensor(payload, v);
}

bool summary_parse(struct bytes summary, summary_values *values)
{
    values->len = 0;
    while (summary.len) {
        const uint8_t *const start = summary.data;
        struct wire_field f;
        if (!wire_next(&summary, &f))
            return false;
        if (f.number != 1)
            continue;
        VEC_RESERVE(values, values->len + 1);
        if (f.type != WIRE_BYTES || !parse_value(f.bytes, &values->at[values->len++]))
            return false;
        VEC_LAST(values).as_summary = bytes_at(start, (size_t)(summary.data - start));
    }
    return true;
}

bool event_read_outline(struct source *source, struct extent place, struct buffer *out)
{
    struct error ignored;
    return proto_strip(source, place, &pb__event__descriptor, out, &ignored);
}
