#include "format/raw/strided.h"

#include "base/limits.h"
#include "base/vec.h"

enum { BOX_BYTES = 16 << 20 };

struct axis {
    uint64_t len, from, to; /* the last two are steps in bytes, in the source and in the box */
};

bool strided_is_row_major(struct shape shape, const int64_t *strides)
{
    uint64_t expected = 1;
    for (uint32_t i = shape.rank; i-- > 0; expected *= (uint64_t)shape.sizes[i])
        if (shape.sizes[i] != 1 && (uint64_t)strides[i] != expected)
            return false;
    return true;
}

const int64_t *strided_column_major(struct shape shape, struct arena *arena)
{
    int64_t *const strides = ARENA_NEW(arena, int64_t, shape.rank);
    uint64_t stride = 1;
    for (uint32_t i = 0; i < shape.rank; stride *= (uint64_t)shape.sizes[i++])
        strides[i] = (int64_t)stride;
    return strides;
}

bool strided_span(struct shape shape, const int64_t *strides, uint64_t *out)
{
    *out = 1;
    for (uint32_t i = 0; i < shape.rank; i++) {
        uint64_t reach;
        if (strides[i] < 0 || __builtin_mul_overflow(shape.sizes[i] - 1, strides[i], &reach) ||
            __builtin_add_overflow(*out, reach, out))
            return false;
    }
    return true;
}

static bool gather(const struct strided *v, const struct axis *axes, size_t count, uint64_t from, uint8_t *to)
{
    for (uint64_t i = 0; i < axes->len; i++, from += axes->from) {
        if (count > 1) {
            if (!gather(v, axes + 1, count - 1, from, to + i * axes->to))
                return false;
            continue;
        }
        const struct bytes element = source_window(v->source, from, v->size);
        if (element.len < v->size)
            return false;
        memcpy(to + i * axes->to, element.data, v->size);
    }
    return true;
}

static int longest_step_first(const void *a, const void *b)
{
    return ORDER(((const struct axis *)b)->from, ((const struct axis *)a)->from);
}

/* The box has the last axes whole, part of one more, and one index of each of the others. */
static bool load_box(struct strided *v, uint64_t index)
{
    struct axis axes[LIMIT_RANK + 1] = {{.len = 1}};
    size_t count = 0;
    uint64_t elements = 1;
    uint64_t later = 1; /* elements for one index of the axis */
    uint64_t from = v->start;
    v->box_first = 0;
    for (uint32_t i = v->shape.rank; i-- > 0; later *= (uint64_t)v->shape.sizes[i]) {
        const uint64_t size = (uint64_t)v->shape.sizes[i];
        const uint64_t step = (uint64_t)v->strides[i] * v->size;
        const uint64_t room = elements == later ? BOX_BYTES / v->size / elements : 1;
        const uint64_t first = index / later % size / room * room;
        const uint64_t len = MIN(size - first, room);
        if (len > 1)
            axes[count++] = (struct axis){len, step, elements * v->size};
        from += first * step;
        v->box_first += first * later;
        elements *= len;
    }
    qsort(axes, count, sizeof *axes, longest_step_first);
    buffer_truncate(&v->box, 0);
    if (gather(v, axes, count, from, (uint8_t *)buffer_extend(&v->box, elements * v->size)))
        return true;
    buffer_truncate(&v->box, 0);
    return false;
}

bool strided_read(struct strided *v, uint64_t first, size_t count, uint8_t *out)
{
    while (count) {
        if (first - v->box_first >= v->box.len / v->size && !load_box(v, first))
            return false;
        const size_t skipped = first - v->box_first;
        const size_t taken = MIN(count, v->box.len / v->size - skipped);
        memcpy(out, v->box.at + skipped * v->size, taken * v->size);
        out += taken * v->size;
        first += taken;
        count -= taken;
    }
    return true;
}

void strided_free(struct strided *v)
{
    buffer_free(&v->box);
}
