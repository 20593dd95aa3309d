/* A tensor's type, its scales, and where its elements lie. */
#include "base/limits.h"
#include "data/quantization.h"
#include "format/held_weights.h"
#include "format/tflite/reader.h"

/* Constants up to this size are axes, shapes and the like, which are shown and compared with their ops. */
enum { SMALL_BYTES = 256 };

bool lite_afford(struct lite_reader *r, uint64_t bytes)
{
    r->spent = MIN(r->spent + bytes, (size_t)LIMIT_TFLITE_BYTES + 1);
    if (r->spent > LIMIT_TFLITE_BYTES)
        flat_fail(&r->fb, "its ops and tensors are past the limit of 256 MiB; the rest are left out");
    return r->spent <= LIMIT_TFLITE_BYTES;
}

const struct name *lite_text(struct lite_reader *r, struct flat_table t, unsigned field)
{
    const struct flat_vector text = flat_list(&r->fb, t, field, 1);
    const size_t wanted = MIN(text.count, LIMIT_NAME_BYTES);
    const size_t len = lite_afford(r, wanted) ? wanted : 0;
    char *const copy = xmalloc(len + 1);
    const struct name *const name = name_intern(bytes_at(copy, flat_copy(&r->fb, text.at, len, copy) ? len : 0));
    free(copy);
    return name;
}

enum dtype lite_dtype(int64_t number)
{
    static const char *const names[] = {
        "float32",   "float16", "int32",    "uint8",      "int64",  "string",        "bool",       "int16",
        "complex64", "int8",    "float64",  "complex128", "uint64", "resource",      "variant",    "uint32",
        "uint16",    "int4",    "bfloat16", "int2",       "uint4",  "float8_e4m3fn", "float8_e5m2"};
    return (uint64_t)number < COUNT_OF(names) ? dtype_from_name(names[number]) : DTYPE_UNKNOWN;
}

static struct shape shape_from(struct lite_reader *r, struct flat_vector list)
{
    if (list.count > LIMIT_RANK || !lite_afford(r, list.count * sizeof(int64_t)))
        return (struct shape){0};
    int64_t *const sizes = ARENA_NEW(&r->graph.arena, int64_t, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const int32_t size = flat_int32_at(&r->fb, list, i);
        sizes[i] = MAX(size, -1);
    }
    return (struct shape){sizes, list.count, true};
}

static const struct quantization *quantization_of(struct lite_reader *r, struct flat_table table)
{
    const struct flat_vector scales = flat_list(&r->fb, table, QUANTIZATION_SCALES, sizeof(float));
    const struct flat_vector zeros = flat_list(&r->fb, table, QUANTIZATION_ZERO_POINTS, sizeof(int64_t));
    if (!scales.count || !lite_afford(r, scales.count * (sizeof(float) + sizeof(int64_t))))
        return NULL;
    if (zeros.count > 1 && zeros.count != scales.count) {
        flat_fail(&r->fb, "damaged: a tensor has %u scales and %u zero points", scales.count, zeros.count);
        return NULL;
    }
    struct quantization *const q = ARENA_NEW(&r->graph.arena, struct quantization, 1);
    float *const each_scale = ARENA_NEW(&r->graph.arena, float, scales.count);
    int64_t *const each_zero = ARENA_NEW(&r->graph.arena, int64_t, scales.count);
    flat_copy(&r->fb, scales.at, scales.count * sizeof(float), each_scale);
    flat_copy(&r->fb, zeros.at, zeros.count * sizeof(int64_t), each_zero);
    for (size_t i = 1; zeros.count == 1 && i < scales.count; i++)
        each_zero[i] = each_zero[0];
    *q = (struct quantization){each_scale, each_zero, scales.count,
                               (int32_t)flat_int(&r->fb, table, QUANTIZATION_AXIS, 4, 0)};
    return q;
}

struct output_def lite_tensor(struct lite_reader *r, struct flat_table tensor)
{
    /* The plain shape has a 1 for each dynamic size. */
    const struct flat_vector dynamic = flat_list(&r->fb, tensor, TENSOR_DYNAMIC_SHAPE, 4);
    const struct flat_vector sizes = dynamic.count ? dynamic : flat_list(&r->fb, tensor, TENSOR_SHAPE, 4);
    const bool has_rank = sizes.count || flat_int(&r->fb, tensor, TENSOR_HAS_RANK, 1, 0);
    struct output_def out = {lite_text(r, tensor, TENSOR_NAME)};
    out.shape = has_rank ? shape_from(r, sizes) : (struct shape){0};
    out.dtype = tensor.at ? lite_dtype(flat_int(&r->fb, tensor, TENSOR_TYPE, 1, 0)) : DTYPE_UNKNOWN;
    out.quantization = quantization_of(r, flat_child(&r->fb, tensor, TENSOR_QUANTIZATION));
    return out;
}

/* A count, where each string starts and where the last ends, and then their bytes. */
static bool decode_strings(struct tensor *t, struct bytes bytes, struct arena *arena, struct error *err)
{
    if (bytes.len < 8 || load_u32(bytes.data) != t->count || t->count > bytes.len / 4 - 2)
        return FAIL(err, "the tensor's strings do not fit its shape");
    const struct bytes copy = arena_copy(arena, bytes);
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, t->count);
    for (size_t i = 0; i < t->count; i++) {
        const uint32_t start = load_u32(copy.data + 4 + 4 * i);
        const uint32_t end = load_u32(copy.data + 8 + 4 * i);
        if (start > end || end > copy.len)
            return FAIL(err, "the tensor's strings are malformed");
        strings[i] = bytes_at(copy.data + start, end - start);
    }
    t->strings = strings;
    t->stored = t->count;
    return true;
}

static const struct tensor_storage *storage_of(enum dtype type)
{
    static const struct tensor_storage plain = {0};
    static const struct tensor_storage nibbles = {.bits = 4};
    static const struct tensor_storage pairs_of_bits = {.bits = 2};
    static const struct tensor_storage strings = {.decode = decode_strings};
    const struct bytes name = bytes_of(type ? dtype_name(type) : "");
    return type == DTYPE_STRING       ? &strings
           : bytes_ends(name, "int4") ? &nibbles
           : bytes_ends(name, "int2") ? &pairs_of_bits
                                      : &plain;
}

/* A model of more than 2 GB keeps its buffers after the FlatBuffer, where an offset of 0 or 1 means none. */
static struct extent place_of_buffer(struct lite_reader *r, uint32_t index)
{
    if (index && index >= r->buffers.count)
        flat_fail(&r->fb, "damaged: a tensor is in buffer %u, and there are %u", index, r->buffers.count);
    const struct flat_table buffer = flat_table_at(&r->fb, r->buffers, index);
    const struct flat_vector data = flat_list(&r->fb, buffer, BUFFER_DATA, 1);
    const struct extent after = {(uint64_t)flat_int(&r->fb, buffer, BUFFER_OFFSET, 8, 0),
                                 (uint64_t)flat_int(&r->fb, buffer, BUFFER_SIZE, 8, 0)};
    return data.count || after.offset <= 1 ? (struct extent){data.at, data.count} : after;
}

void lite_index_outside(struct lite_reader *r, struct flat_table model)
{
    const struct flat_vector buffers = flat_list(&r->fb, model, MODEL_OUTSIDE_BUFFERS, 4);
    r->outside_files = flat_list(&r->fb, model, MODEL_OUTSIDE_FILES, 4);
    for (size_t i = 0; i < buffers.count && lite_afford(r, 4 * sizeof(struct flat_table)); i++) {
        struct flat_table *const buffer = ARENA_NEW(&r->graph.arena, struct flat_table, 1);
        *buffer = flat_table_at(&r->fb, buffers, i);
        map_put(&r->outside_buffers, (uint32_t)flat_int(&r->fb, *buffer, OUTSIDE_ID, 4, 0), buffer);
    }
}

/* A buffer in another file belongs to a group, whose name is that of the file. Returns a fault, or NULL. */
static const char *place_outside(struct lite_reader *r, uint32_t id, struct tensor *t)
{
    const struct flat_table *const buffer = map_get(&r->outside_buffers, id);
    if (!buffer)
        return "the model does not say which file its values are in";
    struct tensor_storage *const storage = ARENA_NEW(&r->graph.arena, struct tensor_storage, 1);
    const size_t group = (uint32_t)flat_int(&r->fb, *buffer, OUTSIDE_FILE, 4, 0);
    *storage = *t->storage;
    storage->file = lite_text(r, flat_table_at(&r->fb, r->outside_files, group), OUTSIDE_FILE_NAME);
    t->storage = storage;
    t->left_in_file = (struct extent){(uint64_t)flat_int(&r->fb, *buffer, OUTSIDE_OFFSET, 8, 0),
                                      (uint64_t)flat_int(&r->fb, *buffer, OUTSIDE_LENGTH, 8, 0)};
    const struct name *const packing = lite_text(r, *buffer, OUTSIDE_PACKING);
    return packing->len && !name_is(packing, "unpacked") ? "its values are packed for one runtime, in another file"
                                                         : NULL;
}

static const char *fault_of(const struct tensor *t)
{
    const size_t size = dtype_info(t->dtype)->size;
    const uint64_t per_byte = t->storage->bits ? 8U / t->storage->bits : 1;
    if (t->dtype == DTYPE_STRING)
        return NULL;
    if (!size)
        return "tftop cannot read elements of its type";
    const bool fits =
        t->left_in_file.len % size == 0 && t->left_in_file.len / size == (t->count + per_byte - 1) / per_byte;
    return fits ? NULL : "the tensor's bytes do not fit its shape";
}

const struct tensor *lite_constant(struct lite_reader *r, struct flat_table tensor, const struct output_def *type)
{
    const struct extent place = place_of_buffer(r, (uint32_t)flat_int(&r->fb, tensor, TENSOR_BUFFER, 4, 0));
    const struct shape shape = type->shape.has_rank ? type->shape : SCALAR_SHAPE;
    uint64_t count = 0;
    const bool has_count = shape_count(shape, &count);
    const uint32_t outside = place.len ? 0 : (uint32_t)flat_int(&r->fb, tensor, TENSOR_OUTSIDE_BUFFER, 4, 0);
    if (!place.len && !outside && (count || !has_count))
        return NULL;
    struct tensor *const t = ARENA_NEW(&r->graph.arena, struct tensor, 1);
    *t = (struct tensor){type->dtype, shape, has_count ? count : 0, .quantization = type->quantization};
    if (!place.len && !outside)
        return t;
    t->left_in_file = place;
    t->storage = storage_of(t->dtype);
    t->fault = outside ? place_outside(r, outside, t) : NULL;
    t->fault = t->fault                                         ? t->fault
               : flat_child(&r->fb, tensor, TENSOR_SPARSITY).at ? held_sparse_fault
               : has_count                                      ? fault_of(t)
                                                                : "its shape is not known";
    if (flat_holds(&r->fb, place.offset, place.len) && place.len <= SMALL_BYTES && !t->fault &&
        t->storage == storage_of(DTYPE_INT32)) {
        uint8_t *const data = arena_alloc(&r->graph.arena, place.len);
        flat_copy(&r->fb, place.offset, place.len, data);
        *t = (struct tensor){t->dtype, shape, count, count, data, .quantization = t->quantization};
    }
    return t;
}
