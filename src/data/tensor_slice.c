#include "data/tensor_slice.h"

#include "base/limits.h"
#include "base/vec.h"
#include "data/geometry.h"
#include "data/quantization.h"

#include <inttypes.h>

/* What is taken along one axis of the whole. */
struct stretch {
    int64_t first, step, length;
    bool is_dropped;
};

struct view {
    struct tensor whole;
    struct stretch *axes;
};

size_t tensor_slice_start(struct bytes name)
{
    const uint8_t *const open = bytes_ends(name, "]") ? memrchr(name.data, '[', name.len) : NULL;
    return open && open > name.data ? (size_t)(open - name.data) : name.len;
}

static uint64_t index_in_whole(const struct view *v, uint64_t index)
{
    uint64_t place = 0;
    uint64_t stride = 1;
    for (uint32_t i = v->whole.shape.rank; i-- > 0; stride *= (uint64_t)v->whole.shape.sizes[i]) {
        const struct stretch *const s = &v->axes[i];
        place += stride * (uint64_t)(s->first + s->step * (int64_t)(index % (uint64_t)s->length));
        index /= (uint64_t)s->length;
    }
    return place;
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const struct view *const v = context;
    const size_t size = dtype_info(v->whole.dtype)->size;
    for (size_t done = 0, run; done < count; done += run) {
        const uint64_t start = index_in_whole(v, first + done);
        for (run = 1; done + run < count && index_in_whole(v, first + done + run) == start + run;)
            run++;
        if (!tensor_read(&v->whole, start, run, out + done * size, err))
            return false;
    }
    return true;
}

/* Leaves *out as it is if there is no number. */
static bool take_number(const char **text, int64_t *out)
{
    char *end;
    const int64_t number = strtoll(*text, &end, 10);
    const bool found = end != *text;
    *out = found ? MAX(number, -INT64_MAX) : *out;
    *text = end + strspn(end, " ");
    return found;
}

static bool take_stretch(const char **text, uint32_t axis, int64_t size, struct stretch *out, struct error *err)
{
    struct index_range r = {.stride = 1};
    r.has_begin = take_number(text, &r.begin);
    if (**text != ':') {
        *out = (struct stretch){r.begin < 0 ? r.begin + size : r.begin, 1, 1, true};
        return !r.has_begin ? FAIL(err, "a slice is written as in [0,:4] or [...,::2]")
                            : (r.begin >= -size && r.begin < size) ||
                                  FAIL(err, "index %" PRId64 " is outside axis %" PRIu32 ", of size %" PRId64, r.begin,
                                       axis, size);
    }
    ++*text;
    r.has_end = take_number(text, &r.end);
    if (**text == ':') {
        ++*text;
        take_number(text, &r.stride);
    }
    if (!r.stride)
        return FAIL(err, "a slice's step cannot be 0");
    *out = (struct stretch){.step = r.stride};
    out->length = range_length(r, size, &out->first);
    return true;
}

static bool parse(const char *text, struct view *v, struct error *err)
{
    const struct shape shape = v->whole.shape;
    size_t terms_left = 1;
    bool has_ellipsis = false;
    for (const char *c = text; *c; c++)
        terms_left += *c == ',';
    for (uint32_t axis = 0; terms_left--;) {
        text += 1 + strspn(text + 1, " ");
        if (!has_ellipsis && !strncmp(text, "...", 3)) {
            has_ellipsis = true;
            text += 3 + strspn(text + 3, " ");
            axis = shape.rank - (uint32_t)MIN(terms_left, shape.rank - axis);
        } else if (axis == shape.rank) {
            return FAIL(err, "the slice has more indices than the tensor has axes (%" PRIu32 ")", shape.rank);
        } else if (take_stretch(&text, axis, shape.sizes[axis], &v->axes[axis], err)) {
            axis++;
        } else {
            return false;
        }
        if (*text != (terms_left ? ',' : ']'))
            return FAIL(err, "a slice is written as in [0,:4] or [...,::2]");
    }
    return true;
}

bool tensor_slice(const struct tensor *whole, const char *text, struct arena *arena, struct tensor *out,
                  struct error *err)
{
    const uint32_t rank = whole->shape.rank;
    struct view *const v = ARENA_NEW(arena, struct view, 1);
    *v = (struct view){*whole, ARENA_NEW(arena, struct stretch, rank)};
    for (uint32_t i = 0; i < rank; i++)
        v->axes[i] = (struct stretch){0, 1, whole->shape.sizes[i]};
    if (!parse(text, v, err))
        return false;
    int64_t *const sizes = ARENA_NEW(arena, int64_t, rank);
    struct tensor part = {whole->dtype, {sizes, 0, true}};
    for (uint32_t i = 0; i < rank; i++)
        if (!v->axes[i].is_dropped)
            sizes[part.shape.rank++] = v->axes[i].length;
    /* Scales along an axis would no longer line up. */
    part.quantization = whole->quantization && whole->quantization->count == 1 ? whole->quantization : NULL;
    shape_count(part.shape, &part.count);
    part.stored = part.count;
    if (dtype_base(whole->dtype) != DTYPE_STRING) {
        part.fetch = fetch;
        part.context = v;
    } else if (part.count > LIMIT_STRING_TENSOR_BYTES / sizeof(struct bytes)) {
        return FAIL(err, "the slice is past the limit on a tensor of strings");
    } else {
        struct bytes *const strings = ARENA_NEW(arena, struct bytes, part.count);
        for (uint64_t i = 0; i < part.count; i++)
            strings[i] = tensor_string(&v->whole, index_in_whole(v, i));
        part.strings = strings;
    }
    *out = part;
    return true;
}
