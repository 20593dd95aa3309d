#include "graph_writer.h"

#include "format/proto/wire.h"

#include <err.h>
#include <sys/stat.h>

/* Field numbers. */
enum { GRAPH_NODE = 1, NODE_NAME = 1, NODE_OP = 2, NODE_INPUT = 3, NODE_ATTR = 5, ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum { VALUE_LIST = 1, VALUE_TEXT, VALUE_INTEGER, VALUE_TYPE = 6, VALUE_SHAPE, VALUE_TENSOR };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE = 2, TENSOR_CONTENT = 4, SHAPE_DIM = 2, DIM_SIZE = 1 };

char *graph_write(const struct bench *b, void (*write)(FILE *))
{
    char *const path = xformat("%s/graph.pb", b->directory);
    mkdir(b->directory, ACCESSPERMS);
    FILE *const file = fopen(path, "w");
    if (file)
        write(file);
    if (!file || ferror(file) || fclose(file) != 0)
        err(1, "%s", path);
    return path;
}

/* Frees the value. */
static void add_attr(struct buffer *node, const char *key, struct buffer *value)
{
    const size_t entry = wire_begin(node, NODE_ATTR);
    wire_put_bytes(node, ENTRY_KEY, bytes_of(key));
    wire_put_bytes(node, ENTRY_VALUE, buffer_bytes(value));
    wire_end(node, entry);
    buffer_free(value);
}

static void add_number(struct buffer *node, const char *key, uint32_t field, uint64_t number)
{
    struct buffer value = {0};
    wire_put_number(&value, field, number);
    add_attr(node, key, &value);
}

static void put_shape(struct buffer *out, uint32_t field, struct dims d)
{
    const size_t shape = wire_begin(out, field);
    for (int i = 0; i < d.rank; i++) {
        const size_t dim = wire_begin(out, SHAPE_DIM);
        wire_put_number(out, DIM_SIZE, (uint64_t)d.at[i]);
        wire_end(out, dim);
    }
    wire_end(out, shape);
}

void node_add_input(struct buffer *node, const char *name)
{
    wire_put_bytes(node, NODE_INPUT, bytes_of(name));
}

void node_add_text(struct buffer *node, const char *key, const char *text)
{
    struct buffer value = {0};
    wire_put_bytes(&value, VALUE_TEXT, bytes_of(text));
    add_attr(node, key, &value);
}

void node_add_list(struct buffer *node, const char *key, struct dims list)
{
    struct buffer value = {0};
    const size_t items = wire_begin(&value, VALUE_LIST);
    for (int i = 0; i < list.rank; i++)
        wire_put_number(&value, VALUE_INTEGER, (uint64_t)list.at[i]);
    wire_end(&value, items);
    add_attr(node, key, &value);
}

void node_add_shape(struct buffer *node, struct dims shape)
{
    struct buffer value = {0};
    put_shape(&value, VALUE_SHAPE, shape);
    add_attr(node, "shape", &value);
}

void node_add_value(struct buffer *node, enum dtype dtype, struct dims shape, struct bytes content)
{
    struct buffer value = {0};
    const size_t tensor = wire_begin(&value, VALUE_TENSOR);
    wire_put_number(&value, TENSOR_DTYPE, dtype);
    put_shape(&value, TENSOR_SHAPE, shape);
    wire_put_bytes(&value, TENSOR_CONTENT, content);
    wire_end(&value, tensor);
    add_attr(node, "value", &value);
    add_number(node, "dtype", VALUE_TYPE, dtype);
}

void node_write(struct buffer *node, FILE *file, const char *name, const char *op)
{
    struct buffer out = {0};
    if (strcmp(op, "Const") != 0)
        add_number(node, strcmp(op, "Placeholder") != 0 ? "T" : "dtype", VALUE_TYPE, DTYPE_FLOAT32);
    const size_t whole = wire_begin(&out, GRAPH_NODE);
    wire_put_bytes(&out, NODE_NAME, bytes_of(name));
    wire_put_bytes(&out, NODE_OP, bytes_of(op));
    memcpy(buffer_extend(&out, node->len), node->at, node->len);
    wire_end(&out, whole);
    fwrite(out.at, 1, out.len, file);
    buffer_free(&out);
    buffer_free(node);
}
