#include "graph/compute/sliding.h"

#include "graph/compute/walk.h"

/* No sum of products of two of these overflows. */
#define LARGEST_EXTENT (INT64_C(1) << 30)

static bool side_init(struct side *side, const struct array *a, int spatial, bool channels_first)
{
    const struct walk w = walk_over(a->shape);
    const int first = w.dims.rank - spatial - !channels_first;
    const int channels = channels_first ? first - 1 : w.dims.rank - 1;
    if (w.dims.rank < spatial + 2 || !a->count)
        return false;
    *side = (struct side){.size = {1, 1, 1},
                          .batch_stride = w.stride[w.dims.rank - spatial - 2],
                          .channels = (size_t)w.dims.at[channels],
                          .channel_stride = w.stride[channels]};
    for (int i = 0; i < spatial; i++) {
        side->size[SPATIAL_AXES - spatial + i] = w.dims.at[first + i];
        side->stride[SPATIAL_AXES - spatial + i] = w.stride[first + i];
    }
    return true;
}

static bool settle_window(struct window *w, int64_t size, int64_t positions)
{
    if (w->size < 1 || MAX(MAX(w->size, w->stride), MAX(w->dilation, w->before)) > LARGEST_EXTENT ||
        window_positions(size, *w) != positions)
        return false;
    if (w->is_same)
        w->before = MAX((positions - 1) * w->stride + (w->size - 1) * w->dilation + 1 - size, 0) / 2;
    return true;
}

bool sliding_init(struct sliding *s, const struct kernel_call *call, const struct array *image,
                  const struct array *grid, struct dims sizes, struct integers strides)
{
    const struct node *const n = call->step->node;
    const bool channels_first = channel_axis(n) == 1;
    const int spatial = sizes.rank;
    if (spatial < 1 || spatial > SPATIAL_AXES || !integers_known(&strides) || strides.count != spatial + 2 ||
        strides.at[0] != 1 || strides.at[channels_first ? 1 : spatial + 1] != 1 || dims_product(sizes) < 1 ||
        !side_init(&s->image, image, spatial, channels_first) || !side_init(&s->grid, grid, spatial, channels_first))
        return false;
    s->batch = image->count / s->image.batch_stride;
    s->taps = (size_t)dims_product(sizes);
    for (int i = 0; i < SPATIAL_AXES; i++) {
        const int axis = i - (SPATIAL_AXES - spatial);
        s->window[i] =
            axis < 0 ? (struct window){1, 1, 1} : attr_window(n, axis + 1 + channels_first, sizes.at[axis], &strides);
        if (!settle_window(&s->window[i], s->image.size[i], s->grid.size[i]))
            return false;
    }
    s->image.pixels = ARENA_NEW(call->scratch, size_t, grid->count / s->grid.channels);
    s->grid.pixels = ARENA_NEW(call->scratch, size_t, grid->count / s->grid.channels);
    return s->batch == grid->count / s->grid.batch_stride;
}

size_t sliding_tap(const struct sliding *s, size_t tap)
{
    /* The positions that put the tap inside the image form a box, which the two walks go through. */
    struct walk image = {.dims = DIMS((int64_t)s->batch, 0, 0, 0), .stride = {s->image.batch_stride}};
    struct walk grid = {.stride = {s->grid.batch_stride}};
    for (int i = SPATIAL_AXES; i-- > 0;) {
        const struct window w = s->window[i];
        const int64_t shift = (int64_t)(tap % (size_t)w.size) * w.dilation - w.before;
        const int64_t first = steps_between(shift, 0, w.stride);
        const int64_t end = MIN(steps_between(shift, s->image.size[i], w.stride), s->grid.size[i]);
        if (first >= end)
            return 0;
        tap /= (size_t)w.size;
        image.dims.at[i + 1] = end - first;
        image.stride[i + 1] = s->image.stride[i] * (size_t)w.stride;
        image.at += s->image.stride[i] * (size_t)(first * w.stride + shift);
        grid.stride[i + 1] = s->grid.stride[i];
        grid.at += s->grid.stride[i] * (size_t)first;
    }
    grid.dims = image.dims;
    const size_t count = (size_t)dims_product(image.dims);
    for (size_t i = 0; i < count; i++, walk_next(&image), walk_next(&grid)) {
        s->image.pixels[i] = image.at;
        s->grid.pixels[i] = grid.at;
    }
    return count;
}
