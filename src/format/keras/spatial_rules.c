/* Keras's layers that work along the axes of an image. */
#include "format/keras/layer_rule.h"

/* An input, and where its channels are. */
struct image {
    struct dims dims;
    int rank;           /* of its spatial axes */
    int first, channel; /* axes */
};

static struct image image_of(json_object *layer, struct dims d)
{
    const int rank = layer_spatial_rank(layer) ? layer_spatial_rank(layer) : 2;
    const bool channels_first = keras_says(layer, "data_format", "channels_first");
    return (struct image){dims_with_rank(d, rank + 2), rank, channels_first ? 2 : 1, channels_first ? 1 : rank + 1};
}

static int64_t channels(const struct image *im)
{
    return im->dims.at[im->channel];
}

static int64_t positions(const struct image *im)
{
    return elements_in_batch(dims_remove(im->dims, im->channel));
}

static int64_t kernel_area(json_object *layer, const struct image *im)
{
    int64_t area = 1;
    for (int i = 0; i < im->rank; i++)
        area = size_multiply(area, keras_size_along(layer, "kernel_size", i, SIZE_UNKNOWN));
    return area;
}

static struct window window_along(json_object *layer, int axis)
{
    const int64_t pool = keras_size_along(layer, "pool_size", axis, 1);
    return (struct window){keras_size_along(layer, "kernel_size", axis, pool),
                           keras_size_along(layer, "strides", axis, pool),
                           keras_size_along(layer, "dilation_rate", axis, 1),
                           .is_same = keras_says(layer, "padding", "same") || keras_says(layer, "padding", "causal")};
}

static struct image slide(json_object *layer, struct dims input)
{
    struct image im = image_of(layer, input);
    for (int i = 0; i < im.rank; i++)
        im.dims.at[im.first + i] = window_positions(im.dims.at[im.first + i], window_along(layer, i));
    return im;
}

static void pool(struct layer_call *c)
{
    c->out[0] = slide(c->layer, c->in->dims).dims;
}

static void convolve(struct layer_call *c)
{
    const struct image im = slide(c->layer, c->in->dims);
    const int64_t filters = keras_size(c->layer, "filters");
    const int64_t group = size_divide(channels(&im), keras_size_along(c->layer, "groups", 0, 1));
    layer_call_project(c, positions(&im), size_multiply(kernel_area(c->layer, &im), group), filters);
    c->out[0] = dims_set(im.dims, im.channel, filters);
}

static void depthwise(struct layer_call *c)
{
    const struct image im = slide(c->layer, c->in->dims);
    const int64_t filters = size_multiply(channels(&im), keras_size(c->layer, "depth_multiplier"));
    layer_call_project(c, positions(&im), kernel_area(c->layer, &im), filters);
    c->out[0] = dims_set(im.dims, im.channel, filters);
}

static void separable(struct layer_call *c)
{
    const struct image im = slide(c->layer, c->in->dims);
    const int64_t middle = size_multiply(channels(&im), keras_size(c->layer, "depth_multiplier"));
    c->trainable = size_multiply(kernel_area(c->layer, &im), middle);
    c->multiply_adds = size_multiply(positions(&im), c->trainable);
    layer_call_project(c, positions(&im), middle, keras_size(c->layer, "filters"));
    c->out[0] = dims_set(im.dims, im.channel, keras_size(c->layer, "filters"));
}

static int64_t spread(json_object *layer, int axis, int64_t size)
{
    const struct window w = window_along(layer, axis);
    const int64_t reach = size_offset(size_multiply(size_offset(w.size, -1), w.dilation), 1);
    const int64_t last = size_multiply(size_offset(size, -1), w.stride);
    if (reach < 0 || w.stride < 0)
        return SIZE_UNKNOWN;
    if (!keras_option(layer, "output_padding"))
        return size_add(last, w.is_same ? w.stride : MAX(reach, w.stride));
    return size_add(size_add(last, w.is_same ? reach % 2 : reach), keras_size_along(layer, "output_padding", axis, 0));
}

static void convolve_transposed(struct layer_call *c)
{
    struct image im = image_of(c->layer, c->in->dims);
    const int64_t filters = keras_size(c->layer, "filters");
    layer_call_project(c, positions(&im), size_multiply(kernel_area(c->layer, &im), channels(&im)), filters);
    for (int i = 0; i < im.rank; i++)
        im.dims.at[im.first + i] = spread(c->layer, i, im.dims.at[im.first + i]);
    c->out[0] = dims_set(im.dims, im.channel, filters);
}

static void convolve_lstm(struct layer_call *c)
{
    const struct dims input = dims_with_rank(c->in->dims, layer_spatial_rank(c->layer) + 3);
    const struct image im = slide(c->layer, dims_remove(input, 1));
    const int64_t filters = keras_size(c->layer, "filters");
    layer_call_project(c, size_multiply(positions(&im), input.at[1]),
                       size_multiply(kernel_area(c->layer, &im), size_add(channels(&im), filters)),
                       size_multiply(filters, 4));
    c->out[0] = dims_set(im.dims, im.channel, filters);
    if (keras_flag(c->layer, "return_state", false))
        c->out[1] = c->out[2] = c->out[0];
    if (keras_flag(c->layer, "return_sequences", false))
        c->out[0] = dims_insert(c->out[0], 1, input.at[1]);
}

static void pool_globally(struct layer_call *c)
{
    struct image im = image_of(c->layer, c->in->dims);
    for (int i = 0; i < im.rank; i++)
        im.dims.at[im.first + i] = 1;
    c->out[0] = keras_flag(c->layer, "keepdims", false) ? im.dims : DIMS(im.dims.at[0], channels(&im));
}

static void pool_adaptively(struct layer_call *c)
{
    struct image im = image_of(c->layer, c->in->dims);
    for (int i = 0; i < im.rank; i++)
        im.dims.at[im.first + i] = keras_size_along(c->layer, "output_size", i, SIZE_UNKNOWN);
    c->out[0] = im.dims;
}

static void upsample(struct layer_call *c)
{
    struct image im = image_of(c->layer, c->in->dims);
    for (int i = 0; i < im.rank; i++)
        im.dims.at[im.first + i] =
            size_multiply(im.dims.at[im.first + i], keras_size_along(c->layer, "size", i, SIZE_UNKNOWN));
    c->out[0] = im.dims;
}

/* The option has a pair for each axis, or with one axis is that pair. */
static void move_edges(struct layer_call *c, const char *key, int sign)
{
    struct image im = image_of(c->layer, c->in->dims);
    json_object *const pairs = keras_option(c->layer, key);
    for (int i = 0; i < im.rank; i++) {
        const struct dims pair = keras_dims(im.rank == 1 ? pairs : keras_unwrap(json_item(pairs, (size_t)i)));
        const int64_t amount = pair.rank == 2 ? size_add(pair.at[0], pair.at[1]) : SIZE_UNKNOWN;
        im.dims.at[im.first + i] = amount < 0 ? SIZE_UNKNOWN : size_offset(im.dims.at[im.first + i], sign * amount);
    }
    c->out[0] = im.dims;
}

static void pad(struct layer_call *c)
{
    move_edges(c, "padding", 1);
}

static void crop(struct layer_call *c)
{
    move_edges(c, "cropping", -1);
}

/* The images may lack a batch. */
static void resize(struct layer_call *c)
{
    const int height = keras_says(c->layer, "data_format", "channels_first") ? -2 : -3;
    c->out[0] = dims_set(dims_set(c->in->dims, height, keras_size(c->layer, "height")), height + 1,
                         keras_size(c->layer, "width"));
}

const struct layer_rule keras_spatial_rules[] = {
    {"Conv#D", convolve, "filters"},
    {"DepthwiseConv#D", depthwise, "depth_multiplier"},
    {"SeparableConv#D", separable, "depth_multiplier"},
    {"Conv#DTranspose", convolve_transposed, "filters"},
    {"ConvLSTM#D", convolve_lstm, "filters"},
    {"MaxPooling#D AveragePooling#D", pool, "pool_size"},
    {"GlobalMaxPooling#D GlobalAveragePooling#D", pool_globally},
    {"AdaptiveMaxPooling#D AdaptiveAveragePooling#D", pool_adaptively, "output_size"},
    {"UpSampling#D", upsample, "size"},
    {"ZeroPadding#D", pad, "padding"},
    {"Cropping#D", crop, "cropping"},
    {"Resizing CenterCrop RandomCrop", resize, "height"},
    {0},
};
