/* Computing a frozen graph with the layers of MobileNetV2, and made-up weights, on one image. */
#include "graph_writer.h"
#include "measure.h"

#include <math.h>

enum { IMAGE_SIZE = 224, CLASSES = 1000, NAME_SIZE = 16 };

struct network {
    FILE *file;
    struct buffer node;
    int last; /* nodes are named by number */
};

/* A tensor with its channels last. */
struct layer {
    int node;
    int64_t channels;
};

static void add_input(struct network *n, int node)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "n%d", node);
    node_add_input(&n->node, name);
}

/* An input of 0 is none. */
static int add_op(struct network *n, const char *op, int first, int second)
{
    char name[NAME_SIZE];
    if (first)
        add_input(n, first);
    if (second)
        add_input(n, second);
    snprintf(name, sizeof name, "n%d", ++n->last);
    node_write(&n->node, n->file, name, op);
    return n->last;
}

static int add_weights(struct network *n, struct dims shape, double centre, double spread)
{
    const size_t count = (size_t)dims_product(shape);
    float *const values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(centre + spread * sin((double)i * (double)i));
    node_add_value(&n->node, DTYPE_FLOAT32, shape, bytes_at((const uint8_t *)values, count * sizeof *values));
    free(values);
    return add_op(n, "Const", 0, 0);
}

/* With batch normalisation, as Keras 3 writes it. No `channels` means a depthwise convolution. */
static struct layer convolve(struct network *n, struct layer x, int64_t window, int64_t stride, int64_t channels)
{
    const double fan_in = (double)(window * window * (channels ? x.channels : 1));
    const int filter = add_weights(n, DIMS(window, window, x.channels, MAX(channels, 1)), 0, sqrt(2 / fan_in));
    node_add_list(&n->node, "strides", DIMS(1, stride, stride, 1));
    node_add_text(&n->node, "padding", "SAME");
    x = (struct layer){add_op(n, channels ? "Conv2D" : "DepthwiseConv2dNative", x.node, filter),
                       channels ? channels : x.channels};
    x.node = add_op(n, "Mul", x.node, add_weights(n, DIMS(x.channels), 1, 0.1));
    x.node = add_op(n, "AddV2", x.node, add_weights(n, DIMS(x.channels), 0, 0.1));
    return x;
}

static struct layer activate(struct network *n, struct layer x)
{
    return (struct layer){add_op(n, "Relu6", x.node, 0), x.channels};
}

static void write_mobilenet(FILE *file)
{
    static const struct {
        int64_t expansion, channels, blocks, stride;
    } stages[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                  {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};
    static const int32_t spatial_axes[] = {1, 2};
    struct network n = {file};
    node_add_shape(&n.node, DIMS(1, IMAGE_SIZE, IMAGE_SIZE, 3));
    struct layer x = {add_op(&n, "Placeholder", 0, 0), 3};
    x = activate(&n, convolve(&n, x, 3, 2, 32));
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        for (int64_t block = 0; block < stages[i].blocks; block++) {
            const int shortcut = x.node;
            if (stages[i].expansion > 1)
                x = activate(&n, convolve(&n, x, 1, 1, x.channels * stages[i].expansion));
            x = activate(&n, convolve(&n, x, 3, block ? 1 : stages[i].stride, 0));
            x = convolve(&n, x, 1, 1, stages[i].channels);
            if (block)
                x.node = add_op(&n, "AddV2", shortcut, x.node);
        }
    }
    x = activate(&n, convolve(&n, x, 1, 1, 1280));
    node_add_value(&n.node, DTYPE_INT32, DIMS(2), bytes_at((const uint8_t *)spatial_axes, sizeof spatial_axes));
    x.node = add_op(&n, "Mean", x.node, add_op(&n, "Const", 0, 0));
    add_input(&n, add_op(&n, "MatMul", x.node, add_weights(&n, DIMS(x.channels, CLASSES), 0, 0.05)));
    node_write(&n.node, file, "probabilities", "Softmax");
}

void bench_compute(const struct bench *b)
{
    char *const path = graph_write(b, write_mobilenet);
    const char *const argv[] = {b->tftop, "--value", "probabilities", "--feed", "n1=random", "--format", "jsonl",
                                path,     NULL};
    expect_lines(argv, 1);
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("\nMobileNetV2 on one 224x224 image: %.2f s, peak %.0f MB\n", cost.seconds, cost.peak_megabytes);
    remove(path);
    free(path);
}
