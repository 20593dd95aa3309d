#include "graph/compute/array.h"

#include "base/alloc.h"

#include <math.h>

size_t array_element_size(enum dtype dtype)
{
    return dtype_base(dtype) == DTYPE_STRING ? sizeof(struct bytes) : dtype_info(dtype)->size;
}

struct array *array_new(enum dtype dtype, struct shape shape, struct arena *arena)
{
    struct array *const a = ARENA_NEW(arena, struct array, 1);
    uint64_t count;
    shape_count(shape, &count);
    *a = (struct array){dtype_base(dtype), shape, count, arena_calloc(arena, count, array_element_size(dtype)), NULL};
    return a;
}

bool array_read(struct array *a, const struct tensor *t)
{
    struct error ignored;
    if (!tensor_is_at_hand(t) || t->fetch || dtype_base(t->dtype) != a->dtype || t->count != a->count)
        return false;
    if (a->dtype != DTYPE_STRING)
        return tensor_read(t, 0, a->count, a->data, &ignored);
    for (size_t i = 0; i < a->count; i++) {
        const struct bytes text = tensor_string(t, i);
        memcpy(a->data + i * sizeof text, &text, sizeof text);
    }
    return true;
}

bool array_equal(const struct array *a, const struct array *b)
{
    if (!a || !b || a == b)
        return a == b;
    if (a->dtype != b->dtype || !shape_equal(a->shape, b->shape))
        return false;
    const size_t size = array_element_size(a->dtype);
    for (size_t i = 0; i < a->count; i++) {
        if (array_knows(a, i) != array_knows(b, i))
            return false;
        if (array_knows(a, i) ? memcmp(a->data + i * size, b->data + i * size, size) != 0
                              : a->unknown[i] != b->unknown[i])
            return false;
    }
    return true;
}

struct number array_number(const struct array *a, size_t index)
{
    return dtype_load(a->dtype, a->data + index * array_element_size(a->dtype));
}

static bool is_integer(enum dtype dtype)
{
    return dtype_info(dtype)->class == CLASS_SIGNED || dtype_info(dtype)->class == CLASS_UNSIGNED;
}

bool array_can_store(enum dtype dtype)
{
    return (dtype_info(dtype)->class == CLASS_FLOAT && dtype_info(dtype)->size > 1) || dtype == DTYPE_BOOL ||
           is_integer(dtype);
}

/* Rounds to the nearest 16-bit float, with ties to even. */
static uint16_t narrow_float(float value, int fraction_bits)
{
    const int least_exponent = 2 - (1 << (14 - fraction_bits));
    const int infinity = INT16_MAX >> fraction_bits << fraction_bits;
    int bits = isnan(value) ? INT16_MAX : infinity;
    if (isfinite(value)) {
        const int exponent = value == 0 ? least_exponent : MAX(ilogbf(value), least_exponent);
        /* The leading one of a normal number carries into the exponent. */
        bits =
            ((exponent - least_exponent) << fraction_bits) + (int)rintf(ldexpf(fabsf(value), fraction_bits - exponent));
        bits = MIN(bits, infinity);
    }
    return (uint16_t)(signbit(value) ? bits + 0x8000 : bits);
}

bool array_store(struct array *a, size_t index, struct number n)
{
    const size_t size = array_element_size(a->dtype);
    uint8_t *const to = a->data + index * size;
    const double real = number_real(n);
    if (a->dtype == DTYPE_FLOAT32) {
        const float narrow = (float)real;
        memcpy(to, &narrow, size);
    } else if (a->dtype == DTYPE_FLOAT64) {
        memcpy(to, &real, size);
    } else if (a->dtype == DTYPE_FLOAT16 || a->dtype == DTYPE_BFLOAT16) {
        const uint16_t narrow = narrow_float((float)real, a->dtype == DTYPE_FLOAT16 ? 10 : 7);
        memcpy(to, &narrow, size);
    } else if (a->dtype == DTYPE_BOOL) {
        *to = real != 0;
    } else if (n.type == NUMBER_I64 || n.type == NUMBER_U64) {
        memcpy(to, &n.integer, size);
    } else {
        if (!(fabs(real) < 0x1p63))
            return false;
        const int64_t whole = (int64_t)real;
        memcpy(to, &whole, size);
        return array_number(a, index).integer == whole;
    }
    return true;
}

bool array_integer(const struct array *a, size_t index, int64_t *out)
{
    if (!a || index >= a->count || !array_knows(a, index) || !(is_integer(a->dtype) || a->dtype == DTYPE_BOOL))
        return false;
    *out = array_number(a, index).integer;
    return true;
}

int64_t array_size(const struct array *a, size_t index)
{
    int64_t number;
    if (array_integer(a, index, &number))
        return size_from(number);
    return a && index < a->count && !array_knows(a, index) ? a->unknown[index] : SIZE_UNKNOWN;
}

struct integers array_integers(const struct array *a)
{
    struct integers list = {0};
    list.has_count = a && a->count <= COUNT_OF(list.at);
    for (; list.has_count && (size_t)list.count < a->count; list.count++)
        list.unknown |= (uint32_t)!array_integer(a, (size_t)list.count, &list.at[list.count]) << list.count;
    return list;
}
