#include "format/pytorch/plain_value.h"

#include "base/limits.h"
#include "data/secrets.h"
#include "format/npy/npy.h"
#include "format/raw/strided.h"

#include <stdio.h>

static enum dtype dtype_of(const struct pickled *v)
{
    static const enum dtype types[PICKLED_PERSISTENT + 1] = {[PICKLED_BOOL] = DTYPE_BOOL,
                                                             [PICKLED_INT] = DTYPE_INT64,
                                                             [PICKLED_FLOAT] = DTYPE_FLOAT64,
                                                             [PICKLED_TEXT] = DTYPE_STRING,
                                                             [PICKLED_BYTES] = DTYPE_STRING};
    return types[v->kind];
}

/* Integers among floats become floats. */
static enum dtype common_dtype(const struct pickled *const *items, size_t count)
{
    enum dtype common = count ? dtype_of(items[0]) : DTYPE_UNKNOWN;
    for (size_t i = 1; common && i < count; i++) {
        const enum dtype type = dtype_of(items[i]);
        const bool are_numbers =
            (type == DTYPE_INT64 && common == DTYPE_FLOAT64) || (type == DTYPE_FLOAT64 && common == DTYPE_INT64);
        common = type == common ? common : are_numbers ? DTYPE_FLOAT64 : DTYPE_UNKNOWN;
    }
    return common;
}

static void hold_numbers(const struct pickled *const *items, size_t count, struct arena *arena,
                         struct found_tensor *out)
{
    const size_t size = dtype_info(out->entry.dtype)->size;
    uint8_t *const data = arena_calloc(arena, count, size);
    for (size_t i = 0; i < count; i++) {
        const double real = items[i]->kind == PICKLED_FLOAT ? items[i]->real : (double)items[i]->integer;
        memcpy(data + i * size, out->entry.dtype == DTYPE_FLOAT64 ? (const void *)&real : &items[i]->integer, size);
    }
    out->raw.held = data;
    out->raw.place.len = count * size;
}

static bool hold_strings(struct bytes key, const struct pickled *const *items, size_t count, struct arena *arena,
                         struct found_tensor *out)
{
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, count);
    struct buffer spare = {0};
    /* The memo can give one long text any number of times. */
    for (size_t i = 0; i < count && out->entry.bytes <= LIMIT_WEIGHTS_HEADER_BYTES; i++) {
        strings[i] = arena_copy(arena, items[i]->kind == PICKLED_TEXT ? secrets_mask_value(key, items[i]->text, &spare)
                                                                      : items[i]->text);
        out->entry.bytes += strings[i].len;
    }
    buffer_free(&spare);
    out->raw.strings = strings;
    return out->entry.bytes <= LIMIT_WEIGHTS_HEADER_BYTES;
}

bool plain_value_read(struct bytes key, const struct pickled *v, struct arena *arena, struct found_tensor *out)
{
    const bool is_vector = v->kind == PICKLED_SEQUENCE;
    const struct pickled *const *const items = is_vector ? (const struct pickled *const *)v->items : &v;
    const size_t count = is_vector ? v->count : 1;
    *out = (struct found_tensor){{.dtype = common_dtype(items, count), .role = AS_PLAIN_VALUE}};
    if (!out->entry.dtype)
        return false;
    int64_t *const size = ARENA_NEW(arena, int64_t, 1);
    *size = (int64_t)count;
    out->entry.shape = (struct shape){size, is_vector, true};
    if (out->entry.dtype == DTYPE_STRING)
        return hold_strings(key, items, count, arena, out);
    hold_numbers(items, count, arena, out);
    return true;
}

/* numpy.dtype('f4', ...), with the byte order second in its state. */
static enum dtype numpy_dtype(const struct pickled *v)
{
    if (!bytes_is(pickled_class(v), "numpy.dtype") || bytes_is(pickled_text(pickled_item(v->state, 1)), ">"))
        return DTYPE_UNKNOWN;
    return npy_dtype((const char *)pickled_text(pickled_item(v->args, 0)).data);
}

/* Protocol 2 has no bytes, and writes them as the call _codecs.encode(text, 'latin1'). */
static void hold_bytes(const struct pickled *v, struct arena *arena, struct raw_tensor *out)
{
    const bool is_encoded = bytes_is(pickled_class(v), "_codecs.encode");
    const struct bytes text = pickled_text(is_encoded ? pickled_item(v->args, 0) : v);
    uint8_t *const data = arena_alloc(arena, text.len + 1);
    for (size_t i = 0; i < text.len; i++) {
        const bool is_pair = is_encoded && text.data[i] >= 0xC0;
        data[out->place.len++] = is_pair ? (uint8_t)(text.data[i] << 6 | (text.data[i + 1] & 0x3F)) : text.data[i];
        i += is_pair;
    }
    out->held = data;
}

bool numpy_value_read(const struct pickled *v, struct arena *arena, struct found_tensor *out)
{
    const struct bytes function = pickled_class(v);
    struct {
        const struct pickled *dtype, *data, *shape;
        bool is_column_major;
    } array = {0};
    if (!bytes_starts(function, "numpy."))
        return false;
    if (bytes_ends(function, ".scalar")) {
        array.dtype = pickled_item(v->args, 0);
        array.data = pickled_item(v->args, 1);
    } else if (bytes_ends(function, "._reconstruct")) { /* its state is (version, shape, dtype, is_fortran, data) */
        array.shape = pickled_item(v->state, 1);
        array.dtype = pickled_item(v->state, 2);
        array.is_column_major = pickled_is(pickled_item(v->state, 3), PICKLED_BOOL) && v->state->items[3]->integer;
        array.data = pickled_item(v->state, 4);
    } else if (bytes_ends(function, "._frombuffer") && !bytes_is(pickled_text(pickled_item(v->args, 3)), "K")) {
        array.data = pickled_item(v->args, 0);
        array.dtype = pickled_item(v->args, 1);
        array.shape = pickled_item(v->args, 2);
        array.is_column_major = bytes_is(pickled_text(pickled_item(v->args, 3)), "F");
    }
    *out =
        (struct found_tensor){{.dtype = numpy_dtype(array.dtype), .role = array.shape ? AS_PARAMETER : AS_PLAIN_VALUE}};
    if (!out->entry.dtype)
        return false;
    out->entry.shape = array.shape ? torch_shape_read(array.shape, arena) : SCALAR_SHAPE;
    out->raw.strides = array.is_column_major ? strided_column_major(out->entry.shape, arena) : NULL;
    hold_bytes(array.data, arena, &out->raw);
    return true;
}
