#include "data/tensor.h"

#include <math.h>

static bool read_stored(const struct tensor *t, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const size_t size = dtype_info(t->dtype)->size;
    if (t->fetch)
        return t->fetch(t->context, first, count, out, err);
    memcpy(out, t->data + first * size, count * size);
    return true;
}

bool tensor_read(const struct tensor *t, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const size_t size = dtype_info(t->dtype)->size;
    const size_t stored = first < t->stored ? MIN(count, t->stored - first) : 0;
    uint8_t filler[LARGEST_ELEMENT] = {0};
    if (stored && !read_stored(t, first, stored, out, err))
        return false;
    if (stored < count && t->stored && !read_stored(t, t->stored - 1, 1, filler, err))
        return false;
    for (size_t i = stored; i < count; i++)
        memcpy(out + i * size, filler, size);
    return true;
}

struct number tensor_number(const struct tensor *t, uint64_t index)
{
    uint8_t element[LARGEST_ELEMENT];
    struct error ignored;
    if (!dtype_is_real(t->dtype) || !tensor_read(t, index, 1, element, &ignored))
        return number_f64(NAN);
    return dtype_load(t->dtype, element);
}

struct bytes tensor_string(const struct tensor *t, uint64_t index)
{
    return t->strings && t->stored ? t->strings[MIN(index, t->stored - 1)] : bytes_of("");
}
