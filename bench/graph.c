/* Opening and searching a graph of many nodes, and opening one of large weights. */
#include "session.h"

#include "data/dtype.h"
#include "format/proto/wire.h"

#include <err.h>
#include <stdio.h>
#include <sys/stat.h>

enum { NODES = 200000, WEIGHTS = 125, WEIGHT_FLOATS = 1000000 };

/* Field numbers. */
enum { GRAPH_NODE = 1, NODE_NAME = 1, NODE_OP = 2, NODE_INPUT = 3, NODE_ATTR = 5, ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum {
    ATTR_TYPE = 6,
    ATTR_TENSOR = 8,
    TENSOR_DTYPE = 1,
    TENSOR_SHAPE = 2,
    TENSOR_CONTENT = 4,
    SHAPE_DIM = 2,
    DIM_SIZE = 1
};

static void put_attr(struct buffer *out, const char *key, const struct buffer *value)
{
    const size_t entry = wire_begin(out, NODE_ATTR);
    wire_put_bytes(out, ENTRY_KEY, bytes_of(key));
    wire_put_bytes(out, ENTRY_VALUE, buffer_bytes(value));
    wire_end(out, entry);
}

/* `input` and `constant` may be NULL. */
static void write_node(FILE *file, const char *name, const char *op, const char *input, const struct buffer *constant)
{
    struct buffer out = {0};
    struct buffer type = {0};
    const size_t node = wire_begin(&out, GRAPH_NODE);
    wire_put_bytes(&out, NODE_NAME, bytes_of(name));
    wire_put_bytes(&out, NODE_OP, bytes_of(op));
    for (int i = 0; input && i < 2; i++)
        wire_put_bytes(&out, NODE_INPUT, bytes_of(i ? "x" : input));
    wire_put_number(&type, ATTR_TYPE, DTYPE_FLOAT32);
    put_attr(&out, input ? "T" : "dtype", &type);
    if (constant)
        put_attr(&out, "value", constant);
    wire_end(&out, node);
    fwrite(out.at, 1, out.len, file);
    buffer_free(&out);
    buffer_free(&type);
}

static void write_many_nodes(FILE *file)
{
    static const char *const ops[] = {"MatMul", "BiasAdd", "Maximum", "Mul"};
    char *before = xstrdup("x");
    write_node(file, before, "Placeholder", NULL, NULL);
    for (int i = 1; i < NODES; i++) {
        char *const name = xformat("tower_%d/block_%d/layer_%d/%s", i / 20000, i / 200 % 100, i / 4 % 50, ops[i % 4]);
        write_node(file, name, ops[i % 4], before, NULL);
        free(before);
        before = name;
    }
    free(before);
}

static void write_large_weights(FILE *file)
{
    struct buffer value = {0};
    const size_t tensor = wire_begin(&value, ATTR_TENSOR);
    wire_put_number(&value, TENSOR_DTYPE, DTYPE_FLOAT32);
    const size_t shape = wire_begin(&value, TENSOR_SHAPE);
    const size_t dim = wire_begin(&value, SHAPE_DIM);
    wire_put_number(&value, DIM_SIZE, WEIGHT_FLOATS);
    wire_end(&value, dim);
    wire_end(&value, shape);
    const size_t content = wire_begin(&value, TENSOR_CONTENT);
    buffer_repeat(&value, "1234", WEIGHT_FLOATS);
    wire_end(&value, content);
    wire_end(&value, tensor);
    for (int i = 0; i < WEIGHTS; i++) {
        char *const name = xformat("layer_%d/kernel", i);
        write_node(file, name, "Const", NULL, &value);
        free(name);
    }
    buffer_free(&value);
}

static void open_graph(const struct bench *b, const char *title, void (*write)(FILE *), const char *keys)
{
    char *const path = xformat("%s/graph.pb", b->directory);
    mkdir(b->directory, ACCESSPERMS);
    FILE *const file = fopen(path, "w");
    if (file)
        write(file);
    if (!file || ferror(file) || fclose(file) != 0)
        err(1, "%s", path);
    timings answered = {0};
    timings settled = {0};
    struct session s = session_start(b, NULL, path);
    printf("%s: opens in %.2f s", title, session_await(&s, "likely") - s.started);
    session_drain(&s, 0.5);
    session_press(&s, keys, &answered, &settled);
    printf(", peak %.0f MB\n", session_end(&s));
    if (answered.len)
        printf("  a key of a search: answered in %.1f ms at worst; every hit counted in %.1f ms, %.1f ms at worst\n",
               percentile(&answered, 1), percentile(&settled, 0.5), percentile(&settled, 1));
    VEC_FREE(&answered);
    VEC_FREE(&settled);
    remove(path);
    free(path);
}

void bench_graph(const struct bench *b)
{
    putchar('\n');
    open_graph(b, "A graph of 200,000 nodes", write_many_nodes, "/block_[1-4]+.*layer_7 op=Mul !tower_3 dtype=float");
    open_graph(b, "A frozen graph of 500 MB", write_large_weights, "");
}
