/* Keras's layers that have no window and no notion of time, and its ops. */
#include "format/keras/layer_rule.h"

#include <ctype.h>

static void same(struct layer_call *c)
{
    c->out[0] = c->in->dims;
}

static void dense(struct layer_call *c)
{
    const int64_t units = keras_size(c->layer, "units");
    layer_call_project(c, positions_in_batch(c->in->dims), dims_size(c->in->dims, -1), units);
    c->out[0] = dims_set(c->in->dims, -1, units);
}

static void embedding(struct layer_call *c)
{
    c->trainable = size_multiply(keras_size(c->layer, "input_dim"), keras_size(c->layer, "output_dim"));
    c->out[0] = dims_append(c->in->dims, keras_size(c->layer, "output_dim"));
}

/* Matches the trailing letters of `labels` with the trailing sizes of `d`, and records each letter's size. */
static void note_sizes(int64_t *sizes, struct bytes labels, struct dims d)
{
    for (int back = 1; back <= d.rank && (size_t)back <= labels.len && isalpha(labels.data[labels.len - (size_t)back]);
         back++) {
        int64_t *const size = &sizes[labels.data[labels.len - (size_t)back]];
        *size = size_both(*size, d.at[d.rank - back]);
    }
}

static void einsum_dense(struct layer_call *c)
{
    enum { LONGEST = 64 };
    const char *const text = json_text(keras_option(c->layer, "equation"));
    const char *const biased = json_text(keras_option(c->layer, "bias_axes"));
    const struct bytes equation = bytes_at(text, strnlen(text, LONGEST));
    struct bytes result = equation;
    const struct bytes input = bytes_cut(&result, ',');
    const struct bytes kernel = bytes_cut(&result, '-');
    int64_t sizes[UINT8_MAX + 1];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = SIZE_UNKNOWN;
    note_sizes(sizes, input, c->in->dims);
    note_sizes(sizes, result, keras_dims_or_size(keras_option(c->layer, "output_shape")));
    struct dims operands[] = {c->in->dims, SCALAR_DIMS};
    int64_t summed = 1;
    int64_t bias = *biased != 0;
    for (size_t i = 0; i < kernel.len; i++) {
        operands[1] = dims_append(operands[1], sizes[kernel.data[i]]);
        summed = result.len && memchr(result.data, kernel.data[i], result.len)
                     ? summed
                     : size_multiply(summed, sizes[kernel.data[i]]);
    }
    for (size_t i = 0; i < LONGEST && biased[i]; i++)
        bias = size_multiply(bias, sizes[(uint8_t)biased[i]]);
    c->out[0] = dims_einsum(equation, operands, 2);
    c->trainable = kernel.len ? size_add(dims_product(operands[1]), bias) : SIZE_UNKNOWN;
    c->multiply_adds = size_multiply(elements_in_batch(c->out[0]), summed);
}

static int64_t axis_from(json_object *number)
{
    return json_object_is_type(number, json_type_int) ? json_object_get_int64(number) : INT32_MAX;
}

/* The product of the input's sizes along the option `axis`, which is a number or a list. */
static int64_t features(const struct layer_call *c)
{
    json_object *const axes = keras_option(c->layer, "axis");
    if (!json_object_is_type(axes, json_type_array))
        return axes ? dims_size(c->in->dims, axis_from(axes)) : 1;
    int64_t product = json_length(axes) <= LIMIT_INFERRED_RANK ? 1 : SIZE_UNKNOWN;
    for (size_t i = 0; product >= 0 && i < json_length(axes); i++)
        product = size_multiply(product, dims_size(c->in->dims, axis_from(json_item(axes, i))));
    return product;
}

static void scale_and_center(struct layer_call *c)
{
    const int vectors = keras_flag(c->layer, "scale", true) + keras_flag(c->layer, "center", true);
    c->trainable = size_multiply(features(c), keras_flag(c->layer, "rms_scaling", false) ? 1 : vectors);
    same(c);
}

static void batch_norm(struct layer_call *c)
{
    scale_and_center(c);
    c->untrainable = size_multiply(features(c), keras_flag(c->layer, "renorm", false) ? 5 : 2);
}

static void scale(struct layer_call *c)
{
    c->trainable = features(c);
    same(c);
}

/* Unless they are given, it learns a mean and a variance, and counts the samples. */
static void adapted_norm(struct layer_call *c)
{
    c->untrainable = keras_option(c->layer, "mean") ? 0 : size_add(size_multiply(features(c), 2), 1);
    same(c);
}

static void layer_scale(struct layer_call *c)
{
    c->trainable = keras_size(c->layer, "projection_dim");
    same(c);
}

static void prelu(struct layer_call *c)
{
    json_object *const shared = keras_option(c->layer, "shared_axes");
    struct dims slopes = c->in->dims;
    for (size_t i = 0; i < MIN(json_length(shared), LIMIT_INFERRED_RANK); i++)
        slopes = dims_set(slopes, axis_from(json_item(shared, i)), 1);
    c->trainable = dims_product(dims_from(slopes, 1));
    same(c);
}

static struct dims in_batch(const struct layer_call *c, struct dims sample)
{
    return dims_insert(sample, 0, dims_size(c->in->dims, 0));
}

static void flatten(struct layer_call *c)
{
    c->out[0] = in_batch(c, DIMS(dims_product(dims_from(c->in->dims, 1))));
}

static void reshape(struct layer_call *c)
{
    c->out[0] =
        in_batch(c, dims_reshape(dims_from(c->in->dims, 1), keras_dims(keras_option(c->layer, "target_shape"))));
}

static void permute(struct layer_call *c)
{
    struct dims sample = keras_dims(keras_option(c->layer, "dims"));
    for (int i = 0; i < sample.rank; i++)
        sample.at[i] = sample.at[i] > 0 ? dims_size(c->in->dims, sample.at[i]) : SIZE_INVALID;
    c->out[0] = in_batch(c, sample);
}

static void repeat_vector(struct layer_call *c)
{
    c->out[0] = dims_insert(dims_with_rank(c->in->dims, 2), 1, keras_size(c->layer, "n"));
}

static void lambda(struct layer_call *c)
{
    c->out[0] = in_batch(c, keras_dims(keras_option(c->layer, "output_shape")));
}

/* Broadcasts `d` with each constant among the arguments, which the file has as nested lists of numbers. */
static struct dims with_constants(struct dims d, json_object *value)
{
    struct dims own = SCALAR_DIMS;
    json_object *first = value;
    for (; json_length(first); first = json_item(first, 0))
        own = dims_append(own, (int64_t)json_length(first));
    if (json_is_number(first))
        return dims_broadcast(d, own);
    if (keras_option(value, "keras_history"))
        return d;
    for (size_t i = 0; i < json_length(value); i++)
        d = with_constants(d, json_item(value, i));
    /* The list of a call's arguments may itself start with a number. */
    for (const struct lh_entry *at = json_members(value); at; at = lh_entry_next(at)) {
        const bool are_arguments = strcmp(json_key(at), "args") == 0;
        for (size_t i = 0; i < (are_arguments ? json_length(lh_entry_v(at)) : 1); i++)
            d = with_constants(d, are_arguments ? json_item(lh_entry_v(at), i) : lh_entry_v(at));
    }
    return d;
}

/* The batch is left out of broadcasting. */
static void merge(struct layer_call *c)
{
    struct dims sample = dims_from(c->in->dims, 1);
    int64_t batch = dims_size(c->in->dims, 0);
    for (size_t i = 1; i < c->in_count; i++) {
        sample = dims_broadcast(sample, dims_from(c->in[i].dims, 1));
        batch = size_either(batch, dims_size(c->in[i].dims, 0));
    }
    c->out[0] = with_constants(dims_insert(sample, 0, batch), c->arguments);
}

static void concatenate(struct layer_call *c)
{
    same(c);
    for (size_t i = 1; i < c->in_count; i++)
        c->out[0] = dims_concat(c->out[0], c->in[i].dims, axis_from(keras_option(c->layer, "axis")));
}

static void dot(struct layer_call *c)
{
    json_object *const axes = keras_option(c->layer, "axes");
    const int64_t left = axis_from(json_length(axes) ? json_item(axes, 0) : axes);
    const int64_t right = axis_from(json_length(axes) ? json_item(axes, 1) : axes);
    const struct dims other = c->in_count == 2 ? c->in[1].dims : NO_DIMS;
    const struct dims out = dims_chain(dims_remove(c->in->dims, left), dims_from(dims_remove(other, right), 1));
    c->out[0] = out.rank == 1 ? dims_append(out, 1) : out;
    c->multiply_adds = size_multiply(elements_in_batch(out), dims_size(c->in->dims, left));
}

/* One that gives indices keeps the shape. */
static void lookup(struct layer_call *c)
{
    if (!keras_option(c->layer, "output_mode") || keras_says(c->layer, "output_mode", "int"))
        same(c);
}

static void vectorize_text(struct layer_call *c)
{
    if (keras_says(c->layer, "output_mode", "int") && keras_option(c->layer, "split"))
        c->out[0] = in_batch(c, DIMS(keras_size(c->layer, "output_sequence_length")));
}

/* It keeps a vector as long as the kernel's last axis. */
static void spectral_norm(struct layer_call *c)
{
    json_object *const wrapped = keras_option(c->layer, "layer");
    const bool is_plain_conv = strnlen(keras_class(wrapped), sizeof "Conv2D") == strlen("Conv2D");
    struct layer_call inner;
    layer_rule_apply_inner(c, wrapped, c->in->dims, &inner);
    layer_call_add_cost(c, &inner);
    c->untrainable = size_add(c->untrainable, keras_size(wrapped, is_plain_conv ? "filters" : "units"));
    c->out[0] = inner.out[0];
}

const struct layer_rule keras_plain_rules[] = {
    {"Activation ReLU LeakyReLU ELU ThresholdedReLU Softmax Dropout SpatialDropout#D AlphaDropout GaussianDropout "
     "GaussianNoise ActivityRegularization Masking Identity Rescaling UnitNormalization StochasticDepth "
     "CustomScaleLayer RandomFlip RandomRotation RandomZoom RandomTranslation RandomShear RandomPerspective "
     "RandomContrast RandomBrightness RandomHue RandomSaturation RandomSharpness RandomColorJitter RandomGrayscale "
     "RandomInvert RandomErasing RandomGaussianBlur RandomPosterization RandomColorDegeneration "
     "RandomElasticTransform RandAugment AugMix AutoContrast Equalization Solarization",
     same},
    {"Dense", dense, "units"},
    {"EinsumDense", einsum_dense, "equation"},
    {"Embedding", embedding, "input_dim"},
    {"BatchNormalization BatchNormalizationV1 BatchNormalizationV2 SyncBatchNormalization", batch_norm, "momentum"},
    {"LayerNormalization GroupNormalization", scale_and_center, "center"},
    {"RMSNormalization", scale, "axis"},
    {"Normalization", adapted_norm, "dtype"},
    {"SpectralNormalization", spectral_norm, "power_iterations"},
    {"LayerScale", layer_scale, "projection_dim"},
    {"PReLU", prelu, "alpha_initializer"},
    {"Flatten", flatten},
    {"Reshape", reshape, "target_shape"},
    {"Permute", permute, "dims"},
    {"RepeatVector", repeat_vector, "n"},
    {"Add Subtract Multiply Average Maximum Minimum", merge},
    {"Concatenate", concatenate, "axis"},
    {"Dot", dot, "axes"},
    {"Lambda", lambda, "function", .changes_type = true},
    {"StringLookup IntegerLookup Hashing Discretization", lookup, .changes_type = true},
    {"TextVectorization", vectorize_text, "output_mode", .changes_type = true},
    {"CategoryEncoding HashedCrossing MelSpectrogram RandomHeight RandomWidth TensorFlowOpLayer SlicingOpLambda "
     "InstanceMethod InstanceProperty ClassMethod",
     .changes_type = true},
    {0},
};

static void same_with_type(struct layer_call *c)
{
    same(c);
    c->dtype = dtype_info(c->in->dtype)->class == CLASS_FLOAT ? c->in->dtype : DTYPE_UNKNOWN;
}

static void arithmetic(struct layer_call *c)
{
    same_with_type(c);
    c->out[0] = with_constants(c->out[0], c->arguments);
    for (size_t i = 1; i < c->in_count; i++) {
        c->out[0] = dims_broadcast(c->out[0], c->in[i].dims);
        c->dtype = c->in[i].dtype == c->dtype ? c->dtype : DTYPE_UNKNOWN;
    }
}

static void uncounted_product(struct layer_call *c)
{
    c->multiply_adds = SIZE_UNKNOWN;
}

/* Keras 3's by their class, and Keras 2's by TensorFlow's function. No op has weights. */
const struct layer_rule keras_op_rules[] = {
    {"Relu Relu6 LeakyRelu Elu Selu Gelu Silu Sigmoid HardSigmoid HardSilu Tanh Softmax LogSoftmax Softplus Exp Log "
     "Sqrt Square Abs Absolute Negative Clip nn.relu nn.relu6 nn.leaky_relu nn.gelu nn.silu nn.softmax math.sigmoid "
     "math.tanh math.exp math.log math.sqrt math.square math.abs math.negative clip_by_value identity",
     same_with_type, .changes_type = true},
    {"Add Subtract Multiply Divide TrueDivide Maximum Minimum Power __operators__.add math.add math.subtract "
     "math.multiply math.truediv math.divide math.maximum math.minimum math.pow nn.bias_add",
     arithmetic, .changes_type = true},
    {"Matmul Dot Tensordot Einsum Inner Outer Conv DepthwiseConv SeparableConv ConvTranspose DotProductAttention "
     "linalg.matmul linalg.matvec einsum tensordot nn.conv#d nn.convolution nn.depthwise_conv2d nn.conv#d_transpose",
     uncounted_product, .changes_type = true},
    {0},
};
