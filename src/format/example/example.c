#include "format/example/example.h"

#include "base/limits.h"
#include "base/name.h"
#include "format/proto/wire.h"

enum { EXAMPLE_CONTEXT = 1, EXAMPLE_SEQUENCES = 2 };
enum { ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum { ONLY_FIELD = 1 }; /* of Features, FeatureLists, FeatureList and the three lists of values */

static bool take_message(struct bytes *in, uint32_t last_number, struct wire_field *f)
{
    return wire_next(in, f) && f->type == WIRE_BYTES && f->number <= last_number;
}

static bool count_packed(enum feature_type type, struct bytes packed, uint64_t *count)
{
    if (type == FEATURE_FLOAT) {
        *count += packed.len / sizeof(float);
        return packed.len % sizeof(float) == 0;
    }
    for (uint64_t ignored; packed.len; ++*count)
        if (!wire_varint(&packed, &ignored))
            return false;
    return true;
}

static bool count_values(enum feature_type type, struct bytes list, uint64_t *count)
{
    static const enum wire_type single[] = {
        [FEATURE_BYTES] = WIRE_BYTES, [FEATURE_FLOAT] = WIRE_FIXED32, [FEATURE_INT] = WIRE_VARINT};
    while (list.len) {
        struct wire_field f;
        if (!wire_next(&list, &f) || f.number != ONLY_FIELD)
            return false;
        if (f.type == single[type])
            ++*count;
        else if (f.type != WIRE_BYTES || !count_packed(type, f.bytes, count))
            return false;
    }
    return true;
}

/* As in any oneof, a list adds to one of its own type and replaces one of another. */
static bool parse_values(struct bytes feature, struct value_list *out)
{
    *out = (struct value_list){0};
    while (feature.len) {
        const struct bytes from_here = feature;
        struct wire_field f;
        if (!take_message(&feature, FEATURE_INT, &f))
            return false;
        if (f.number != out->type)
            *out = (struct value_list){.type = (enum feature_type)f.number, .lists = from_here};
        if (!count_values(out->type, f.bytes, &out->left))
            return false;
    }
    return true;
}

static bool take_step(struct bytes *steps, struct value_list *out)
{
    struct wire_field f;
    return take_message(steps, ONLY_FIELD, &f) && parse_values(f.bytes, out);
}

static bool parse_sequence(struct bytes steps, struct feature *out)
{
    out->steps = steps;
    for (struct value_list step; steps.len; out->length++) {
        if (!take_step(&steps, &step))
            return false;
        out->type = out->type ? out->type : step.type;
    }
    out->lists_left = out->length;
    return true;
}

static bool has_controls(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] < ' ')
            return true;
    return false;
}

static bool parse_entry(struct bytes entry, bool is_sequence, struct feature *out)
{
    struct bytes value = {0};
    *out = (struct feature){.name = bytes_of(""), .is_sequence = is_sequence};
    while (entry.len) {
        struct wire_field f;
        if (!take_message(&entry, ENTRY_VALUE, &f))
            return false;
        *(f.number == ENTRY_KEY ? &out->name : &value) = f.bytes;
    }
    /* Some writers leave out an empty value. Allowing that lets any nested message parse as a name, so refuse names
     * with control characters. */
    if (!value.data && has_controls(out->name))
        return false;
    if (is_sequence)
        return parse_sequence(value, out);
    const bool valid = parse_values(value, &out->values);
    out->type = out->values.type;
    out->length = out->values.left;
    out->lists_left = 1;
    return valid;
}

bool example_parse(struct bytes example, feature_set *features)
{
    features->len = 0;
    while (example.len) {
        struct wire_field part;
        if (!take_message(&example, EXAMPLE_SEQUENCES, &part))
            return false;
        for (struct wire_field entry; part.bytes.len; features->len++) {
            VEC_RESERVE(features, features->len + 1);
            if (features->len == LIMIT_EXAMPLE_FEATURES || !take_message(&part.bytes, ONLY_FIELD, &entry) ||
                !parse_entry(entry.bytes, part.number != EXAMPLE_CONTEXT, &features->at[features->len]))
                return false;
            /* Give even an empty name an address, which example_sort uses to find the later of two duplicates. */
            if (!features->at[features->len].name.len)
                features->at[features->len].name.data = entry.bytes.data;
        }
    }
    return true;
}

static int compare_features(const void *first, const void *second)
{
    const struct feature *const a = first;
    const struct feature *const b = second;
    const int order =
        a->is_sequence != b->is_sequence ? ORDER(a->is_sequence, b->is_sequence) : natural_compare(a->name, b->name);
    return order ? order : ORDER(a->name.data, b->name.data);
}

void example_sort(feature_set *features)
{
    size_t kept = 0;
    VEC_SORT(features, compare_features);
    VEC_EACH (i, features) {
        const struct feature *const f = &features->at[i];
        if (i + 1 == features->len || f[1].is_sequence != f->is_sequence || !bytes_equal(f[1].name, f->name))
            features->at[kept++] = *f;
    }
    features->len = kept;
}

bool feature_take(struct feature *f, struct value_list *out)
{
    if (!f->lists_left)
        return false;
    f->lists_left--;
    *out = f->values;
    return !f->is_sequence || take_step(&f->steps, out);
}

static struct wire_field take_field(struct value_list *v)
{
    struct wire_field f = {0};
    while (!v->list.len && wire_next(&v->lists, &f))
        v->list = f.bytes;
    wire_next(&v->list, &f);
    return f;
}

struct number value_take_number(struct value_list *v)
{
    uint64_t integer = 0;
    v->left--;
    while (!v->packed.len) {
        const struct wire_field f = take_field(v);
        if (f.type == WIRE_VARINT)
            return number_i64((int64_t)f.value);
        v->packed = f.bytes;
    }
    if (v->type == FEATURE_INT) {
        wire_varint(&v->packed, &integer);
        return number_i64((int64_t)integer);
    }
    const float real = load_f32(v->packed.data);
    v->packed = bytes_from(v->packed, sizeof real);
    return number_f32(real);
}

struct bytes value_take_bytes(struct value_list *v)
{
    v->left--;
    return take_field(v).bytes;
}

const char *feature_type_name(enum feature_type type)
{
    static const char *const names[] = {[FEATURE_BYTES] = "bytes", [FEATURE_FLOAT] = "float", [FEATURE_INT] = "int64"};
    return names[type];
}

enum feature_type feature_type_for(enum dtype dtype)
{
    return dtype == DTYPE_STRING    ? FEATURE_BYTES
           : dtype == DTYPE_FLOAT32 ? FEATURE_FLOAT
           : dtype == DTYPE_INT64   ? FEATURE_INT
                                    : FEATURE_UNTYPED;
}
