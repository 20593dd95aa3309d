#include "graph/compute/elements.h"
#include "support/files.h"
#include "support/one_op.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>

static char line[512];

PRINTF_LIKE(2, 3) static void make(struct one_op *op, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    assert_that(one_op_read(op, bytes_of(line)), "%s", line);
}

static bool is_close(double a, double b)
{
    return isfinite(b) ? fabs(a - b) <= 1e-4 * MAX(1, fabs(b)) : a == b || (isnan(a) && isnan(b));
}

/* Fills the float inputs at random, and computes. */
static const struct array *run_at_random(struct one_op *op, struct random *r)
{
    for (size_t slot = 0; slot < op->step.input_count; slot++)
        for (size_t i = 0; has_floats(op->inputs[slot]) && i < op->inputs[slot]->count; i++)
            put_real(op->inputs[slot], i, random_real(r) * 2 - 1);
    const struct array *const out = one_op_run(op, 0);
    assert_that(out, "%s: %s", line, op->failure.text);
    return out;
}

static int between(struct random *r, int low, int high)
{
    return low + (int)random_below(r, (size_t)(high - low) + 1);
}

static double at(const struct array *a, int index)
{
    return real_at(a, (size_t)index);
}

TEST(results_are_those_of_tensorflow)
{
    struct buffer file = {0};
    file_read(project_file("tests/data/graphs/kernels.txt"), &file);
    size_t cases = 0;
    for (struct bytes rest = buffer_bytes(&file); rest.len;) {
        const struct bytes text = bytes_cut(&rest, '\n');
        struct one_op op;
        if (!text.len || bytes_starts(text, "#"))
            continue;
        snprintf(line, sizeof line, "%.*s", (int)text.len, (const char *)text.data);
        assert_that(one_op_read(&op, text) && op.node.output_count, "%s", line);
        for (size_t index = 0; index < op.node.output_count; index++) {
            const struct array *const out = one_op_run(&op, index);
            assert_that(out && shape_equal(out->shape, op.expected[index]->shape), "%s", line);
            for (size_t i = 0; i < out->count; i++)
                assert_that(is_close(real_at(out, i), real_at(op.expected[index], i)), "%s: %g at %zu of output %zu",
                            line, real_at(out, i), i, index);
        }
        arena_free(&op.arena);
        cases++;
    }
    assert_true(cases > 50);
    buffer_free(&file);
}

TEST(the_blocked_product_equals_a_naive_one)
{
    static const int sizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 256, 259};
    struct random r = {1};
    for (int round = 0; round < 80; round++) {
        const int m = RANDOM_PICK(&r, sizes);
        const int k = RANDOM_PICK(&r, sizes);
        const int n = MIN(m, k) > 100 ? 9 : RANDOM_PICK(&r, sizes);
        const bool flip_a = round & 1;
        const bool flip_b = round & 2;
        struct one_op op;
        make(&op, "BatchMatMulV2 float32[2,%d,%d] float32[%d,%d] adj_x=%d adj_y=%d => float32[]", flip_a ? k : m,
             flip_a ? m : k, flip_b ? n : k, flip_b ? k : n, flip_a, flip_b);
        const struct array *const out = run_at_random(&op, &r);
        for (int i = 0; i < 2 * m * n; i++) {
            const int row = i / n % m;
            double sum = 0;
            for (int j = 0; j < k; j++)
                sum += at(op.inputs[0], i / n / m * m * k + (flip_a ? j * m + row : row * k + j)) *
                       at(op.inputs[1], flip_b ? i % n * k + j : j * n + i % n);
            assert_that(is_close(at(out, i), sum), "%s: at %d", line, i);
        }
        arena_free(&op.arena);
    }
}

struct convolution {
    int size, window, stride, dilation, before, groups, inputs, outputs; /* the last two for each group */
    bool channels_first;
};

static int pixel(const struct convolution *c, int size, int channels, int y, int x, int channel)
{
    return c->channels_first ? (channel * size + y) * size + x : (y * size + x) * channels + channel;
}

static double naive_convolution(const struct convolution *c, const struct one_op *op, int y, int x, int channel)
{
    double sum = 0;
    for (int tap = 0; tap < c->window * c->window; tap++) {
        const int row = y * c->stride + tap / c->window * c->dilation - c->before;
        const int column = x * c->stride + tap % c->window * c->dilation - c->before;
        for (int i = 0; MIN(row, column) >= 0 && MAX(row, column) < c->size && i < c->inputs; i++)
            sum += at(op->inputs[0],
                      pixel(c, c->size, c->groups * c->inputs, row, column, channel / c->outputs * c->inputs + i)) *
                   at(op->inputs[1], (tap * c->inputs + i) * c->groups * c->outputs + channel);
    }
    return sum;
}

static double dot(const struct array *a, const struct array *b)
{
    double sum = 0;
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++)
        sum += real_at(a, i) * real_at(b, i);
    return sum;
}

/* Writes a list with one entry for the batch, one for the channels and the same for both spatial axes. */
static char *laid_out(const struct convolution *c, const char *batch, const char *channels, int space, bool is_pair)
{
    char *const axis = is_pair ? xformat("%d,1", space) : xformat("%d", space);
    char *const list =
        xformat("%s,%s,%s,%s", batch, c->channels_first ? channels : axis, axis, c->channels_first ? axis : channels);
    free(axis);
    return list;
}

/* The transposed convolution T is the adjoint of the plain one C: for any y, y . C x = x . T y. */
static void check_convolution(const struct convolution *c, struct random *r)
{
    const int channels = c->groups * c->outputs;
    char *const counts[] = {xformat("%d", c->groups * c->inputs), xformat("%d", channels)};
    const int positions = (c->size + c->before - (c->window - 1) * c->dilation) / c->stride + 1;
    char *const lists[] = {laid_out(c, "1", counts[0], c->size, false), laid_out(c, "1", counts[1], positions, false),
                           laid_out(c, "1", "1", c->stride, false), laid_out(c, "1", "1", c->dilation, false),
                           laid_out(c, "0,0", "0,0", c->before, true)};
    char *const rest = xformat("float32[%d,%d,%d,%d] strides=%s dilations=%s padding=EXPLICIT explicit_paddings=%s "
                               "data_format=%s",
                               c->window, c->window, c->inputs, channels, lists[2], lists[3], lists[4],
                               c->channels_first ? "NCHW" : "NHWC");
    struct one_op op;
    struct one_op back;
    make(&op, "Conv2D float32[%s] %s => float32[]", lists[0], rest);
    const struct array *const out = run_at_random(&op, r);
    assert_int_equal(out->count, positions * positions * channels);
    for (int i = 0; i < (int)out->count; i++) {
        const int y = i / channels / positions;
        const int x = i / channels % positions;
        assert_that(is_close(at(out, pixel(c, positions, channels, y, x, i % channels)),
                             naive_convolution(c, &op, y, x, i % channels)),
                    "%s: at %d", line, i);
    }
    make(&back, "Conv2DBackpropInput int32[4]%s %s float32[%s] => float32[]", lists[0], rest, lists[1]);
    back.input_facts[1].value = op.inputs[1];
    const struct array *const transposed = run_at_random(&back, r);
    assert_that(is_close(dot(op.inputs[0], transposed), dot(back.inputs[2], out)), "%s", line);
    arena_free(&op.arena);
    arena_free(&back.arena);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    free(counts[0]);
    free(counts[1]);
    free(rest);
}

TEST(convolutions_equal_naive_ones)
{
    struct random r = {2};
    for (int round = 0; round < 150; round++) {
        const bool is_depthwise = round % 3 == 0;
        struct convolution c = {.channels_first = round % 4 == 0};
        c.size = between(&r, 5, 8);
        c.window = between(&r, 1, 3);
        c.stride = between(&r, 1, 3);
        c.dilation = between(&r, 1, 2);
        c.before = between(&r, 0, 3);
        c.groups = between(&r, 1, is_depthwise ? 11 : 2);
        c.inputs = is_depthwise ? 1 : between(&r, 1, 5);
        c.outputs = is_depthwise ? 1 : between(&r, 1, 17);
        check_convolution(&c, &r);
    }
}

TEST(broadcasting_equals_indexing)
{
    struct random r = {3};
    for (int round = 0; round < 300; round++) {
        int a[3];
        int b[3];
        for (size_t i = 0; i < 3; i++) {
            const int size = between(&r, 1, 9);
            a[i] = random_one_in(&r, 3) ? 1 : size;
            b[i] = random_one_in(&r, 3) ? 1 : size;
        }
        struct one_op op;
        make(&op, "Sub float32[%d,%d,%d] float32[%d,%d,%d] => float32[]", a[0], a[1], a[2], b[0], b[1], b[2]);
        const struct array *const out = run_at_random(&op, &r);
        for (int i = 0; i < (int)out->count; i++) {
            const int x = i % MAX(a[2], b[2]);
            const int y = i / MAX(a[2], b[2]) % MAX(a[1], b[1]);
            const int z = i / MAX(a[2], b[2]) / MAX(a[1], b[1]);
            assert_that(is_close(at(out, i), at(op.inputs[0], (z % a[0] * a[1] + y % a[1]) * a[2] + x % a[2]) -
                                                 at(op.inputs[1], (z % b[0] * b[1] + y % b[1]) * b[2] + x % b[2])),
                        "%s: at %d", line, i);
        }
        arena_free(&op.arena);
    }
}

TEST(every_16_bit_float_is_stored_as_it_was_read)
{
    for (uint32_t i = 0; i < 2U << 16; i++) {
        const uint16_t bits = (uint16_t)i;
        uint16_t stored;
        struct array a = {i >> 16 ? DTYPE_FLOAT16 : DTYPE_BFLOAT16, SCALAR_SHAPE, 1, (uint8_t *)&stored};
        const struct number n = dtype_load(a.dtype, (const uint8_t *)&bits);
        array_store(&a, 0, n);
        assert_that(isnan(n.real) ? isnan(real_at(&a, 0)) : stored == bits, "%x", i);
    }
}

TEST(a_kernel_says_why_it_fails)
{
    static const char *const cases[][2] = {
        {"GatherV2 float32[3] int32[1]7 int32[]0 => float32[]", "the index 7 is not in [0, 3)"},
        {"SparseSoftmaxCrossEntropyWithLogits float32[1,3] int32[1]3 => float32[]", "the label 3 is not in [0, 3)"},
        {"Conv2D float32[1,2,2,3] float32[1,1,2,2] strides=1,1,1,1 padding=SAME => float32[]", "fit 3 channels"},
        {"Cast float32[]nan => int32[]", "no value as int32"},
        {"FloorDiv int32[]1 int32[]0 => int32[]", "no result"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct one_op op;
        make(&op, "%s", cases[i][0]);
        assert_null(one_op_run(&op, 0));
        assert_contains(op.failure.text, cases[i][1]);
        arena_free(&op.arena);
    }
}

TEST(work_counts_what_the_arrays_do_not_show)
{
    static const struct {
        const char *line;
        uint64_t least;
    } cases[] = {
        {"MatMul float32[500,500] float32[500,500]", 125000000},
        {"Einsum float32[100000] float32[100000] equation=i,j->", 10000000000},
        {"Conv2D float32[1,500,500,1] float32[500,500,1,1] strides=1,1,1,1 padding=SAME", 62500000000},
        {"MaxPool float32[1,1,1,1] ksize=1,1000000,1000000,1 strides=1,1,1,1 padding=SAME", 1000000000000},
        {"LRN float32[1,1,1,100000] depth_radius=100000", 10000000000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct one_op op;
        make(&op, "%s => float32[]", cases[i].line);
        assert_that(kernel_work(kernel_for(&op.node), &op.step) >= cases[i].least, "%s", line);
        arena_free(&op.arena);
    }
}

TEST(the_manual_lists_every_kernel)
{
    static const struct kernel *const tables[] = {KERNEL_TABLES};
    struct buffer manual = {0};
    file_read(project_file("man/compute.roff"), &manual);
    for (size_t i = 0; i < manual.len; i++)
        if (strchr(",.\n", manual.at[i]))
            manual.at[i] = ' ';
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct kernel *row = tables[i]; row->ops; row++) {
            for (struct bytes rest = bytes_of(row->ops); rest.len;) {
                const struct bytes op = bytes_cut(&rest, ' ');
                snprintf(line, sizeof line, " %.*s ", (int)op.len, (const char *)op.data);
                assert_that(strstr(buffer_text(&manual), line), "%s", line);
            }
        }
    }
    buffer_free(&manual);
}
