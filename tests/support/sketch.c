#include "support/sketch.h"

#include "format/proto/text_format.h"
#include "format/tfgraph/graph_file.h"
#include "graph.pb-c.h"

#include <ctype.h>

#define SPELL(b) (int)(b).len, (const char *)(b).data

struct writer {
    struct buffer text;
    bool in_function;
    int made; /* nodes that stand for inputs written in place */
};

static bool has(struct bytes b, char c)
{
    return b.len && memchr(b.data, c, b.len);
}

static bool is_number(struct bytes b)
{
    return b.len && (isdigit(*b.data) || *b.data == '-');
}

static struct bytes within(struct bytes b, char closer)
{
    b = bytes_from(b, 1);
    return bytes_cut(&b, closer);
}

static void write_shape(struct buffer *out, struct bytes sizes)
{
    buffer_puts(out, bytes_is(sizes, "*") ? "{ unknown_rank: true " : "{ ");
    while (sizes.len && !bytes_is(sizes, "*")) {
        const struct bytes size = bytes_cut(&sizes, ',');
        buffer_printf(out, "dim { size: %.*s } ", SPELL(bytes_is(size, "?") ? bytes_of("-1") : size));
    }
    buffer_puts(out, "} ");
}

static void write_attr(struct buffer *out, struct bytes key, struct bytes value)
{
    const char separator = has(value, '[') || has(value, '>') ? ';' : ',';
    const bool is_list = has(value, separator);
    buffer_printf(out, "attr { key: '%.*s' value { %s", SPELL(key), is_list ? "list { " : "");
    while (value.len) {
        const struct bytes item = bytes_cut(&value, separator);
        if (bytes_starts(item, "[")) {
            buffer_puts(out, "shape ");
            write_shape(out, within(item, ']'));
        } else if (bytes_starts(item, "@")) {
            buffer_printf(out, "func { name: '%.*s' } ", SPELL(bytes_from(item, 1)));
        } else if (is_number(item) || bytes_starts(item, "DT_")) {
            buffer_printf(out, "%s: %.*s ", is_number(item) ? "i" : "type", SPELL(item));
        } else {
            buffer_printf(out, "s: '%.*s' ", SPELL(item));
        }
    }
    buffer_puts(out, is_list ? "} } } " : "} } ");
}

static void write_constant(struct buffer *out, struct bytes word)
{
    const bool is_list = bytes_starts(word, "{");
    const char *const type = has(word, '.') ? "DT_FLOAT" : "DT_INT32";
    size_t rows = 0;
    size_t count = 0;
    write_attr(out, bytes_of("dtype"), bytes_of(type));
    buffer_printf(out, "op: 'Const' attr { key: 'value' value { tensor { dtype: %s ", type);
    for (struct bytes rest = is_list ? within(word, '}') : word; rest.len; rows++) {
        for (struct bytes row = bytes_cut(&rest, ';'); row.len; count++) {
            const struct bytes element = bytes_cut(&row, ',');
            buffer_printf(out, "%s_val: %.*s ", has(word, '.') ? "float" : "int", SPELL(element));
        }
    }
    if (rows && has(word, ';'))
        buffer_printf(out, "tensor_shape { dim { size: %zu } dim { size: %zu } } ", rows, count / rows);
    else if (is_list)
        buffer_printf(out, "tensor_shape { dim { size: %zu } } ", count);
    buffer_puts(out, "} } } ");
}

static const char *node_field(const struct writer *w)
{
    return w->in_function ? "node_def" : "node";
}

static void write_input(struct writer *w, struct buffer *node, struct bytes word)
{
    if (!is_number(word) && !bytes_starts(word, "[") && !bytes_starts(word, "{")) {
        buffer_printf(node, "input: '%.*s' ", SPELL(word));
        return;
    }
    buffer_printf(node, "input: '_%d%s' ", w->made, w->in_function ? ":output:0" : "");
    buffer_printf(&w->text, "%s { name: '_%d' ", node_field(w), w->made++);
    if (bytes_starts(word, "[")) {
        buffer_puts(&w->text, "op: 'Placeholder' ");
        write_attr(&w->text, bytes_of("dtype"), bytes_of("DT_INT32"));
        write_attr(&w->text, bytes_of("shape"), word);
    } else {
        write_constant(&w->text, word);
    }
    buffer_puts(&w->text, "}\n");
}

static void write_node(struct writer *w, struct bytes name, struct bytes line)
{
    static const char *const types[] = {"T", "Tparams", "DstT", "dtype"};
    const struct bytes op = bytes_cut(&line, ' ');
    struct buffer node = {0};
    buffer_printf(&node, "%s { name: '%.*s' op: '%.*s' ", node_field(w), SPELL(name), SPELL(op));
    for (size_t i = 0; i < COUNT_OF(types); i++)
        write_attr(&node, bytes_of(types[i]), bytes_of("DT_INT32"));
    while (line.len && !bytes_starts(line, "=>")) {
        struct bytes word = bytes_cut(&line, ' ');
        if (has(word, '=')) {
            const struct bytes key = bytes_cut(&word, '=');
            write_attr(&node, key, word);
        } else if (word.len) {
            write_input(w, &node, word);
        }
    }
    buffer_printf(&w->text, "%s}\n", buffer_text(&node));
    buffer_free(&node);
}

static void write_function(struct writer *w, struct bytes line)
{
    const struct bytes name = bytes_cut(&line, ' ');
    struct buffer results = {0};
    bool is_result = false;
    buffer_printf(&w->text, "library { function { signature { name: '%.*s' ", SPELL(name));
    while (line.len) {
        const struct bytes word = bytes_cut(&line, ' ');
        if (bytes_is(word, "returns")) {
            is_result = true;
        } else if (is_result) {
            buffer_printf(&w->text, "output_arg { name: 'r%d' type: DT_INT32 } ", w->made);
            buffer_printf(&results, "ret { key: 'r%d' value: '%.*s' } ", w->made++, SPELL(word));
        } else {
            buffer_printf(&w->text, "input_arg { name: '%.*s' type: DT_INT32 } ", SPELL(word));
        }
    }
    buffer_printf(&w->text, "} %s\n", buffer_text(&results));
    buffer_free(&results);
    w->in_function = true;
}

bool sketch_read(struct bytes sketch, graph_defs *defs, struct error *err)
{
    struct writer w = {0};
    struct buffer wire = {0};
    buffer_puts(&w.text, "versions { producer: 1000 }\n");
    while (sketch.len) {
        struct bytes line = bytes_cut(&sketch, '\n');
        const struct bytes first = bytes_cut(&line, ' ');
        if (bytes_is(first, "function")) {
            write_function(&w, line);
        } else if (bytes_is(first, "end")) {
            buffer_puts(&w.text, "} }\n");
            w.in_function = false;
        } else if (first.len && !bytes_starts(first, "#")) {
            write_node(&w, first, line);
        }
    }
    const bool ok = text_format_parse(buffer_bytes(&w.text), &pb__graph__descriptor, &wire, err) &&
                    graphs_from_bytes(buffer_bytes(&wire), WRAPPER_NONE, defs, err);
    buffer_free(&wire);
    buffer_free(&w.text);
    return ok;
}

struct bytes sketch_next(struct bytes *rest)
{
    const uint8_t *const blank = memmem(rest->data, rest->len, "\n\n", 2);
    const struct bytes sketch = bytes_at(rest->data, blank ? (size_t)(blank - rest->data) : rest->len);
    *rest = bytes_from(*rest, blank ? sketch.len + 2 : sketch.len);
    return sketch;
}
