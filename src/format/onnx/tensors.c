/* ONNX's types, and its tensors with their several ways of holding elements. */
#include "base/limits.h"
#include "base/number.h"
#include "format/held_weights.h"
#include "format/onnx/importer.h"
#include "format/packed.h"
#include "format/proto/message.h"

#include <ctype.h>

enum list_field { FLOATS = 4, INT32S = 5, STRINGS = 6, INT64S = 7, RAW = 9, DOUBLES = 10, UINT64S = 11 };

static const struct element_type {
    const char *name;
    enum list_field field; /* that lists elements of this type */
    uint8_t bits;          /* if several share a byte */
} element_types[] = {
    {""},
    {"float32", FLOATS},
    {"uint8", INT32S},
    {"int8", INT32S},
    {"uint16", INT32S},
    {"int16", INT32S},
    {"int32", INT32S},
    {"int64", INT64S},
    {"string", STRINGS},
    {"bool", INT32S},
    {"float16", INT32S},
    {"float64", DOUBLES},
    {"uint32", UINT64S},
    {"uint64", UINT64S},
    {"complex64", FLOATS},
    {"complex128", DOUBLES},
    {"bfloat16", INT32S},
    {"float8_e4m3fn", INT32S},
    {"float8_e4m3fnuz", INT32S},
    {"float8_e5m2", INT32S},
    {"float8_e5m2fnuz", INT32S},
    {"uint4", INT32S, 4},
    {"int4", INT32S, 4},
    {"float4_e2m1fn", INT32S, 4},
    {"float8_e8m0fnu", INT32S},
    {"uint2", INT32S, 2},
    {"int2", INT32S, 2},
};

static const char misfit[] = "the tensor's elements do not fit its shape";

static const struct element_type *element_type(int64_t number)
{
    return &element_types[number > 0 && number < (int64_t)COUNT_OF(element_types) ? number : 0];
}

enum dtype onnx_dtype(int64_t number)
{
    return dtype_from_name(element_type(number)->name);
}

struct value_type onnx_value_type(const Pb__OnnxType *m)
{
    if (!m)
        return (struct value_type){0};
    if (m->tensor || m->sparse)
        return (struct value_type){onnx_dtype((m->tensor ? m->tensor : m->sparse)->dtype)};
    const Pb__OnnxType__Holder *const holder = m->sequence ? m->sequence : m->maybe;
    return (struct value_type){holder || m->table ? dtype_from_name("variant") : DTYPE_UNKNOWN,
                               holder ? onnx_value_type(holder->element).dtype : DTYPE_UNKNOWN};
}

/* ONNX's own inference numbers the sizes that it does not know, and PyTorch names them after their tensors. Such a name
 * would hide the one that the size has at the inputs. */
static bool is_made_up(struct bytes name)
{
    const size_t len = name.len;
    while (name.len && isdigit(name.data[name.len - 1]))
        name.len--;
    return name.len < len && (bytes_is(name, "unk__") || bytes_ends(name, "_dim_"));
}

static int64_t size_of(const Pb__OnnxType__Size *m, bool is_input)
{
    if (m->either_case != PB__ONNX_TYPE__SIZE__EITHER_NAME)
        return m->either_case == PB__ONNX_TYPE__SIZE__EITHER_NUMBER ? MAX(m->number, -1) : -1;
    /* Some writers call every unknown size None. */
    const struct bytes name = message_bytes(m->name);
    return bytes_is(name, "None") || (!is_input && is_made_up(name)) ? -1 : size_named(name);
}

struct shape onnx_shape(const Pb__OnnxType *m, bool is_input, struct arena *arena)
{
    const Pb__OnnxType__Dense *const tensor = !m ? NULL : m->tensor ? m->tensor : m->sparse;
    if (!tensor || !tensor->shape || tensor->shape->n_sizes > LIMIT_RANK)
        return (struct shape){0};
    int64_t *const sizes = ARENA_NEW(arena, int64_t, tensor->shape->n_sizes);
    for (size_t i = 0; i < tensor->shape->n_sizes; i++)
        sizes[i] = size_of(tensor->shape->sizes[i], is_input);
    return (struct shape){sizes, (uint32_t)tensor->shape->n_sizes, true};
}

static struct tensor without_elements(int32_t dtype, const int64_t *stated, size_t rank, struct arena *arena)
{
    struct tensor t = {onnx_dtype(dtype)};
    int64_t *const sizes = rank <= LIMIT_RANK ? ARENA_NEW(arena, int64_t, rank) : NULL;
    for (size_t i = 0; sizes && i < rank; i++)
        sizes[i] = MAX(stated[i], -1);
    t.shape = sizes ? (struct shape){sizes, (uint32_t)rank, true} : t.shape;
    if (!shape_count(t.shape, &t.count) || t.count > INT64_MAX / LARGEST_ELEMENT)
        t = (struct tensor){t.dtype, t.shape, .fault = "the tensor's shape is unknown or impossibly large"};
    else if (!t.dtype)
        t.fault = "values of this type cannot be shown";
    return t;
}

static uint64_t raw_size(const struct tensor *t, unsigned bits)
{
    return bits ? packed_extent(bits, 0, t->count).len : t->count * dtype_info(t->dtype)->size;
}

/* The raw bytes for a list of numbers. A narrow type is the low bytes of its list's wider one. */
static struct bytes raw_of_list(const struct tensor *t, const Pb__OnnxTensor *m, struct buffer *out)
{
#define LIST(field)                              \
    {                                            \
        m->field, m->n_##field, sizeof *m->field \
    }
    const struct {
        const void *values;
        size_t count, stride;
    } lists[] = {[FLOATS] = LIST(floats),
                 [INT32S] = LIST(int32s),
                 [INT64S] = LIST(int64s),
                 [DOUBLES] = LIST(doubles),
                 [UINT64S] = LIST(uint64s)},
      *const list = &lists[element_type(m->dtype)->field];
#undef LIST
    const size_t size = MIN(dtype_info(t->dtype)->size, list->stride);
    for (size_t i = 0; i < list->count; i++)
        buffer_add(out, bytes_at((const uint8_t *)list->values + i * list->stride, size));
    return buffer_bytes(out);
}

static bool take_numbers(struct tensor *t, const Pb__OnnxTensor *m, struct arena *arena)
{
    const unsigned bits = element_type(m->dtype)->bits;
    struct buffer listed = {0};
    const struct bytes raw = m->raw.len ? message_bytes(m->raw) : raw_of_list(t, m, &listed);
    const bool fits = raw.len == raw_size(t, bits);
    uint8_t *const spread = fits && bits ? arena_alloc(arena, t->count) : NULL;
    if (spread)
        packed_spread(raw.data, bits, 0, t->count, spread);
    t->data = spread || !fits ? spread : arena_copy(arena, raw).data;
    buffer_free(&listed);
    return fits;
}

static bool take_strings(struct tensor *t, const Pb__OnnxTensor *m, struct arena *arena)
{
    if (m->n_strings != t->count)
        return false;
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, t->count);
    for (size_t i = 0; i < t->count; i++)
        strings[i] = arena_copy(arena, message_bytes(m->strings[i]));
    t->strings = strings;
    return true;
}

static bool take_elements(struct tensor *t, const Pb__OnnxTensor *m, struct arena *arena)
{
    const bool fits = t->dtype == DTYPE_STRING ? take_strings(t, m, arena) : take_numbers(t, m, arena);
    t->stored = fits ? t->count : 0;
    return fits;
}

static bool decode(struct tensor *t, struct bytes bytes, struct arena *arena, struct error *err)
{
    struct arena scratch = {0};
    const Pb__OnnxTensor *const m = message_unpack(&pb__onnx_tensor__descriptor, bytes, &scratch, err);
    const bool decoded = m && ((onnx_dtype(m->dtype) == t->dtype && take_elements(t, m, arena)) || FAIL(err, misfit));
    arena_free(&scratch);
    return decoded;
}

static void leave_in_file(struct tensor *t, struct extent place, struct tensor_storage storage, struct arena *arena)
{
    t->left_in_file = place;
    t->storage = memcpy(arena_alloc(arena, sizeof storage), &storage, sizeof storage);
}

/* A packed list of floats is their raw bytes too. Anything else is decoded when it is wanted. */
static void find_in_file(struct importer *im, struct tensor *t, const Pb__OnnxTensor *m)
{
    enum { MOST_FIELDS_PASSED = LIMIT_RANK + 16 };
    const struct element_type *const type = element_type(m->dtype);
    const struct extent whole = {m->left_in_file->offset, m->left_in_file->length};
    const uint32_t packed = type->field == FLOATS || type->field == DOUBLES ? type->field : RAW;
    struct wire_field f;
    uint64_t at = whole.offset;
    for (int i = 0; i < MOST_FIELDS_PASSED && at - whole.offset < whole.len && at < im->source->size &&
                    t->dtype != DTYPE_STRING && onnx_field_at(im->source, &at, &f);
         i++, at += wire_payload_len(&f)) {
        if ((f.number == RAW || f.number == packed) && f.type == WIRE_BYTES && f.value == raw_size(t, type->bits)) {
            leave_in_file(t, (struct extent){at, f.value}, (struct tensor_storage){.bits = type->bits},
                          &im->graph->arena);
            return;
        }
    }
    leave_in_file(t, whole, (struct tensor_storage){.decode = decode}, &im->graph->arena);
}

static bool parse_byte_count(struct bytes text, uint64_t *out)
{
    int64_t count;
    const bool is_valid = number_parse_whole(text, 0, INT64_MAX, &count);
    *out = (uint64_t)count;
    return is_valid;
}

/* By the text alone. Links are judged when the file is opened. */
static bool stays_inside(struct bytes path)
{
    if (bytes_starts(path, "/") || memchr(path.data, '\0', path.len))
        return false;
    while (path.len)
        if (bytes_is(bytes_cut(&path, '/'), ".."))
            return false;
    return true;
}

static void find_beside(struct importer *im, struct tensor *t, const Pb__OnnxTensor *m)
{
    const uint8_t bits = element_type(m->dtype)->bits;
    const struct name *file = NULL;
    struct extent place = {0, raw_size(t, bits)};
    bool is_sound = t->dtype != DTYPE_STRING;
    for (size_t i = 0; i < m->n_external; i++) {
        const struct bytes key = message_bytes(m->external[i]->key);
        if (bytes_is(key, "location"))
            file = onnx_name(im, m->external[i]->value);
        else if (bytes_is(key, "offset") || bytes_is(key, "length"))
            is_sound &= parse_byte_count(message_bytes(m->external[i]->value),
                                         bytes_is(key, "offset") ? &place.offset : &place.len);
    }
    place.len = place.len ? place.len : raw_size(t, bits);
    if (!is_sound || !file || !file->len)
        t->fault = "the model does not say where the tensor's elements are";
    else if (!stays_inside(name_bytes(file)))
        t->fault = "the tensor's file lies outside the model's directory, and is not read";
    else if (place.len != raw_size(t, bits))
        t->fault = misfit;
    else
        leave_in_file(t, place, (struct tensor_storage){file, bits}, &im->graph->arena);
}

const struct tensor *onnx_tensor(struct importer *im, const Pb__OnnxTensor *m)
{
    struct tensor *const t = ARENA_NEW(&im->graph->arena, struct tensor, 1);
    *t = without_elements(m->dtype, m->sizes, m->n_sizes, &im->graph->arena);
    if (t->fault || !t->count)
        return t;
    if (m->is_external)
        find_beside(im, t, m);
    else if (m->left_in_file && m->left_in_file->length)
        find_in_file(im, t, m);
    else if (!take_elements(t, m, &im->graph->arena))
        t->fault = misfit;
    return t;
}

const struct tensor *onnx_sparse_tensor(struct importer *im, const Pb__OnnxSparse *m)
{
    struct tensor *const t = ARENA_NEW(&im->graph->arena, struct tensor, 1);
    *t = without_elements(m->values ? m->values->dtype : 0, m->sizes, m->n_sizes, &im->graph->arena);
    t->fault = held_sparse_fault;
    return t;
}
