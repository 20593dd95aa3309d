/* Where the window of a convolution or a pool falls. Kernels take one tap of the window at a time, for every position
 * at which that tap is inside the image, so padding is never stored or read. */
#pragma once

#include "graph/compute/kernel.h"
#include "graph/shapes/tf_network.h"

enum { SPATIAL_AXES = 3 }; /* with fewer, the first ones have size 1 */

/* One of the two arrays: the image that the window slides over, or the grid of its positions. */
struct side {
    int64_t size[SPATIAL_AXES];
    size_t stride[SPATIAL_AXES], batch_stride;
    size_t channels, channel_stride;
    size_t *pixels; /* set by sliding_tap: where each pixel's first channel is */
};

struct sliding {
    struct side image, grid;
    struct window window[SPATIAL_AXES];
    size_t batch, taps;
};

/* `sizes` has the window's size for each spatial axis, and `strides` is laid out as the arrays are. Padding, dilations
 * and layout come from the call's attributes. False if these do not fit together, or an array is empty. */
bool sliding_init(struct sliding *s, const struct kernel_call *call, const struct array *image,
                  const struct array *grid, struct dims sizes, struct integers strides);
/* Lists the pixels that a tap joins, on both sides, and returns how many pairs there are. */
size_t sliding_tap(const struct sliding *s, size_t tap);
