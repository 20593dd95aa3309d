#include "format/safetensors/safetensors.h"

#include "base/human.h"
#include "base/limits.h"
#include "format/json/json.h"

enum { LENGTH_BYTES = 8 };

static const struct type {
    const char *code, *name;
    uint8_t bits;
} types[] = {
    {"BOOL", "bool", 8},
    {"U8", "uint8", 8},
    {"I8", "int8", 8},
    {"U16", "uint16", 16},
    {"I16", "int16", 16},
    {"U32", "uint32", 32},
    {"I32", "int32", 32},
    {"U64", "uint64", 64},
    {"I64", "int64", 64},
    {"F16", "float16", 16},
    {"BF16", "bfloat16", 16},
    {"F32", "float32", 32},
    {"F64", "float64", 64},
    {"C64", "complex64", 64},
    {"F8_E5M2", "float8_e5m2", 8},
    {"F8_E4M3", "float8_e4m3fn", 8},
    {"F8_E5M2FNUZ", "float8_e5m2fnuz", 8},
    {"F8_E4M3FNUZ", "float8_e4m3fnuz", 8},
    {"F8_E8M0", "float8_e8m0fnu", 8},
    {"F6_E2M3", "float6_e2m3fn", 6},
    {"F6_E3M2", "float6_e3m2fn", 6},
    {"F4", "float4_e2m1fn", 4},
};

bool safetensors_starts(struct source *source)
{
    const struct bytes head = source_read(source, 0, 64);
    if (head.len <= LENGTH_BYTES || load_u64(head.data) > UINT32_MAX || head.data[LENGTH_BYTES] != '{')
        return false;
    const struct bytes rest = bytes_trim(bytes_from(head, LENGTH_BYTES + 1));
    return !rest.len || rest.data[0] == '"' || rest.data[0] == '}';
}

enum match safetensors_match(struct file_head *head)
{
    return safetensors_starts(head->source) ? MATCH_BINARY : MATCH_NONE;
}

bool safetensors_read_json(struct source *source, struct extent place, json_object **out, struct error *err)
{
    *out = NULL;
    if (place.len > LIMIT_WEIGHTS_HEADER_BYTES)
        return FAIL(err, "its header takes %s, past the limit of 100 MiB", human_bytes(place.len).text);
    const struct bytes text = source_read(source, place.offset, place.len);
    if (text.len < place.len)
        return FAIL(err, "cut short or still being written: it ends within its header");
    if (json_count_values(text) > LIMIT_CHECKPOINT_VALUES)
        return FAIL(err, "its header is past the limit of 4,194,304 values");
    if (json_read(bytes_trim(text), out, err))
        return true;
    error_prefix(err, "its JSON is damaged or cut short: ");
    return false;
}

static struct type type_of(const char *code)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(code, types[i].code) == 0)
            return types[i];
    return (struct type){.name = ""};
}

/* Returns where the tensor ends in the file. */
static uint64_t add_tensor(struct weights *w, const char *key, const json_object *about, const char *path,
                           uint64_t start)
{
    const struct type type = type_of(json_text(json_member(about, "dtype")));
    const json_object *const offsets = json_member(about, "data_offsets");
    const int64_t begin = json_length(offsets) == 2 ? raw_size_in_json(json_item(offsets, 0)) : -1;
    const int64_t end = begin < 0 ? -1 : raw_size_in_json(json_item(offsets, 1));
    struct weights_entry e = {.key = arena_copy(&w->arena, bytes_of(key)),
                              .dtype = dtype_from_name(type.name),
                              .shape = raw_shape_in_json(json_member(about, "shape"), &w->arena)};
    struct raw_tensor t = {path, .is_packed = type.bits == 4};
    uint64_t count;
    if (begin >= 0 && end >= begin)
        t.place = (struct extent){start + (uint64_t)begin, (uint64_t)(end - begin)};
    else
        e.fault = "the header does not say where it lies";
    if (!e.fault && type.bits && shape_count(e.shape, &count) && (count * type.bits + 7) / 8 != t.place.len)
        e.fault = "its bytes do not fit its shape";
    e.name = e.key;
    e.bytes = t.place.len;
    raw_tensor_add(w, e, t);
    return e.fault ? 0 : t.place.offset + t.place.len;
}

static bool add(struct weights *w, struct source *source, const char *path, struct error *err)
{
    if (!safetensors_starts(source))
        return FAIL(err, source->size <= LENGTH_BYTES ? "cut short or still being written: it ends before its header"
                                                      : "not a safetensors file");
    const struct extent place = {LENGTH_BYTES, load_u64(source_read(source, 0, LENGTH_BYTES).data)};
    json_object *header;
    if (!safetensors_read_json(source, place, &header, err))
        return false;
    uint64_t end = 0;
    for (const struct lh_entry *at = json_members(header); at; at = lh_entry_next(at)) {
        if (strcmp(json_key(at), "__metadata__") == 0)
            continue;
        const uint64_t reach = add_tensor(w, json_key(at), lh_entry_v(at), path, place.offset + place.len);
        end = MAX(end, reach);
    }
    json_object_put(header);
    raw_check_end(source, end, err);
    return true;
}

const struct weights_format safetensors_format = RAW_WEIGHTS_FORMAT(add);
