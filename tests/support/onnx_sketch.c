#include "support/onnx_sketch.h"

#include "format/proto/text_format.h"
#include "format/proto/wire.h"
#include "onnx.pb-c.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_GRAPHS = 8, LARGEST_GRAPH = 1 << 15 };
enum { FLOAT32 = 1, UINT8 = 2, INT64 = 7, BOOL = 9 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, FUNCTION_NODE = 7, GRAPH_INPUT = 11, GRAPH_OUTPUT, GRAPH_VALUE };

struct writer {
    struct buffer top, inner, functions;
    enum { AT_TOP, IN_GRAPH, IN_FUNCTION } place;
    struct bytes names[MOST_GRAPHS];
    struct buffer graphs[MOST_GRAPHS];
    size_t graph_count, made_names;
    uint64_t version;
};

static struct buffer *body_of(struct writer *w)
{
    return w->place == AT_TOP ? &w->top : &w->inner;
}

static bool has(struct bytes text, char c)
{
    return text.len && memchr(text.data, c, text.len);
}

static bool is_number(struct bytes word)
{
    return word.len && (isdigit(word.data[0]) || word.data[0] == '-');
}

static void put_number(struct buffer *out, uint32_t field, struct bytes word, bool is_float)
{
    char text[32] = {0};
    snprintf(text, sizeof text, "%.*s", (int)word.len, word.data);
    const float real = strtof(text, NULL);
    if (is_float) {
        wire_put_key(out, field, WIRE_FIXED32);
        buffer_add(out, bytes_at(&real, sizeof real));
    } else {
        wire_put_number(out, field, (uint64_t)strtoll(text, NULL, 10));
    }
}

/* Of what is in braces, or of a lone number. Returns how many there are. */
static uint64_t put_numbers(struct buffer *out, uint32_t field, struct bytes word)
{
    uint64_t count = 0;
    struct bytes rest = bytes_from(word, bytes_starts(word, "{"));
    for (rest = bytes_cut(&rest, '}'); rest.len; count++)
        put_number(out, field, bytes_cut(&rest, ','), has(word, '.'));
    return count;
}

static void put_tensor(struct buffer *out, uint32_t field, struct bytes name, struct bytes word)
{
    const size_t tensor = wire_begin(out, field);
    const uint64_t count = put_numbers(out, has(word, '.') ? 4 : 7, word);
    if (bytes_starts(word, "{"))
        wire_put_number(out, 1, count);
    wire_put_number(out, 2, has(word, '.') ? FLOAT32 : INT64);
    wire_put_bytes(out, 8, name);
    wire_end(out, tensor);
}

static void put_type(struct buffer *out, struct bytes word)
{
    const struct bytes letter = bytes_cut(&word, '[');
    const size_t tensor = wire_begin(out, 1);
    wire_put_number(out, 1,
                    bytes_is(letter, "i")   ? INT64
                    : bytes_is(letter, "b") ? BOOL
                    : bytes_is(letter, "u") ? UINT8
                                            : FLOAT32);
    const size_t shape = wire_begin(out, bytes_starts(word, "*") ? 99 : 2);
    for (struct bytes sizes = bytes_cut(&word, ']'); sizes.len;) {
        const struct bytes size = bytes_cut(&sizes, ',');
        const size_t begun = wire_begin(out, 1);
        if (is_number(size))
            put_number(out, 1, size, false);
        else if (!bytes_is(size, "?"))
            wire_put_bytes(out, 2, size);
        wire_end(out, begun);
    }
    wire_end(out, shape);
    wire_end(out, tensor);
}

static void put_value(struct buffer *out, uint32_t field, struct bytes name, struct bytes type)
{
    const size_t value = wire_begin(out, field);
    wire_put_bytes(out, 1, name);
    if (type.len) {
        const size_t begun = wire_begin(out, 2);
        put_type(out, type);
        wire_end(out, begun);
    }
    wire_end(out, value);
}

static void put_attr(const struct writer *w, struct buffer *node, struct bytes word)
{
    const size_t attr = wire_begin(node, 5);
    const struct bytes key = bytes_cut(&word, '=');
    wire_put_bytes(node, 1, key);
    for (size_t i = 0; bytes_starts(word, "@") && i < w->graph_count; i++)
        if (bytes_equal(w->names[i], bytes_from(word, 1)) && w->graphs[i].len + node->len < LARGEST_GRAPH)
            wire_put_bytes(node, 6, buffer_bytes(&w->graphs[i]));
    if (bytes_starts(word, "$"))
        wire_put_bytes(node, 21, bytes_from(word, 1));
    else if (bytes_is(key, "value"))
        put_tensor(node, 5, bytes_of(""), word);
    else if (bytes_starts(word, "{"))
        put_numbers(node, has(word, '.') ? 7 : 8, word);
    else if (is_number(word))
        put_numbers(node, has(word, '.') ? 2 : 3, word);
    else if (!bytes_starts(word, "@"))
        wire_put_bytes(node, 4, word);
    wire_end(node, attr);
}

static void put_input(struct writer *w, struct buffer *node, struct bytes word)
{
    char name[32];
    const bool is_constant = is_number(word) || bytes_starts(word, "{");
    snprintf(name, sizeof name, "given_%zu", w->made_names++);
    if (is_constant)
        put_tensor(&w->top, GRAPH_INITIALIZER, bytes_of(name), word);
    else if (has(word, '['))
        put_value(&w->top, GRAPH_INPUT, bytes_of(name), word);
    wire_put_bytes(node, 1, is_constant || has(word, '[') ? bytes_of(name) : bytes_is(word, "_") ? bytes_of("") : word);
}

static void put_names(struct buffer *out, uint32_t field, struct bytes names)
{
    while (names.len) {
        const struct bytes name = bytes_cut(&names, ',');
        wire_put_bytes(out, field, bytes_is(name, "_") ? bytes_of("") : name);
    }
}

static void put_op(struct buffer *out, uint32_t name_field, uint32_t domain_field, struct bytes op)
{
    if (has(op, ':'))
        wire_put_bytes(out, domain_field, bytes_cut(&op, ':'));
    wire_put_bytes(out, name_field, op);
}

static void put_node(struct writer *w, struct bytes outputs, struct bytes line)
{
    struct buffer node = {0};
    put_names(&node, 2, outputs);
    put_op(&node, 4, 7, bytes_cut(&line, ' '));
    for (struct bytes word; (word = bytes_cut(&line, ' ')).len && !bytes_is(word, "=>");) {
        if (bytes_starts(word, "name="))
            wire_put_bytes(&node, 3, bytes_from(word, strlen("name=")));
        else if (has(word, '='))
            put_attr(w, &node, word);
        else
            put_input(w, &node, word);
    }
    wire_put_bytes(body_of(w), w->place == IN_FUNCTION ? FUNCTION_NODE : GRAPH_NODE, buffer_bytes(&node));
    buffer_free(&node);
}

static void end_inner(struct writer *w)
{
    if (w->place == IN_FUNCTION)
        wire_put_bytes(&w->functions, 25, buffer_bytes(&w->inner));
    else if (w->place == IN_GRAPH)
        buffer_add(&w->graphs[w->graph_count++], buffer_bytes(&w->inner));
    buffer_truncate(&w->inner, 0);
    w->place = AT_TOP;
}

static void take_line(struct writer *w, struct bytes line)
{
    const struct bytes first = bytes_cut(&line, ' ');
    const struct bytes rest = line;
    const struct bytes second = bytes_cut(&line, ' ');
    if (bytes_is(first, "opset")) {
        w->version = 0;
        for (size_t i = 0; i < second.len; i++)
            w->version = w->version * 10 + (second.data[i] & 15U);
    } else if (bytes_is(first, "input") || bytes_is(first, "output") || bytes_is(first, "stated")) {
        put_value(body_of(w),
                  *first.data == 'i'   ? GRAPH_INPUT
                  : *first.data == 'o' ? GRAPH_OUTPUT
                                       : GRAPH_VALUE,
                  second, line);
    } else if (bytes_is(first, "weight")) {
        put_tensor(body_of(w), GRAPH_INITIALIZER, second, line);
    } else if (bytes_is(first, "text")) {
        text_format_parse(rest, &pb__onnx_graph__descriptor, body_of(w), &(struct error){0});
    } else if (bytes_is(first, "graph") && w->graph_count < MOST_GRAPHS) {
        w->names[w->graph_count] = second;
        w->place = IN_GRAPH;
    } else if (bytes_is(first, "function")) {
        put_op(&w->inner, 1, 10, second);
        put_names(&w->inner, 4, bytes_cut(&line, ' '));
        put_names(&w->inner, 5, line);
        w->place = IN_FUNCTION;
    } else if (bytes_is(first, "end")) {
        end_inner(w);
    } else if (first.len && *first.data != '#') {
        put_node(w, first, rest);
    }
}

void onnx_sketch_write(struct buffer *out, struct bytes sketch)
{
    struct writer w = {.version = 18};
    while (sketch.len)
        take_line(&w, bytes_cut(&sketch, '\n'));
    wire_put_number(out, 1, 8);
    wire_put_bytes(out, 2, bytes_of("sketch"));
    wire_put_bytes(out, 7, buffer_bytes(&w.top));
    const size_t set = wire_begin(out, 8);
    wire_put_number(out, 2, w.version);
    wire_end(out, set);
    buffer_add(out, buffer_bytes(&w.functions));
    for (size_t i = 0; i < w.graph_count; i++)
        buffer_free(&w.graphs[i]);
    buffer_free(&w.top);
    buffer_free(&w.inner);
    buffer_free(&w.functions);
}
