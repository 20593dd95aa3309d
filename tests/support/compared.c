#include "support/compared.h"

#include "format/tfgraph/graph_file.h"
#include "io/source.h"

#include <stdio.h>

enum { NODE_BYTES = 3, MOST_NODES = 256, REACH = 6 };

static const struct kind {
    const char *op, *attr; /* `attr` is followed by a small number */
    size_t inputs;
} kinds[] = {
    {"Placeholder", NULL, 0},
    {"Const", "key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape {} float_val:", 0},
    {"Const",
     "key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 9 } } float_val: 7 float_val:", 0},
    {"VariableV2",
     "key: 'shape' value { shape { dim { size: 2 } unknown_rank: false } } } attr { key: '_n' value { list { i:", 0},
    {"Relu", NULL, 1},
    {"Identity", NULL, 1},
    {"MaxPool", "key: 'ksize' value { list { i:", 1},
    {"AddV2", NULL, 2},
    {"MatMul", NULL, 2},
    {"Reshape", NULL, 2},
};

static const struct kind *kind_at(struct bytes recipe, size_t node)
{
    return &kinds[node ? recipe.data[node * NODE_BYTES] % COUNT_OF(kinds) : 0];
}

static void write_name(struct buffer *out, struct bytes recipe, size_t node, struct variant v)
{
    const bool is_scrambled =
        v.stride && kind_at(recipe, node) != kinds && strcmp(kind_at(recipe, node)->op, "Identity") != 0;
    const size_t number = v.first_number + (is_scrambled ? MOST_NODES + node * v.stride % MOST_NODES : node);
    buffer_printf(out, number ? "'layer_%zu/%s' " : "'layer%.0zu/%s' ", number, kind_at(recipe, node)->op);
}

static void write_node(struct buffer *out, struct bytes recipe, size_t node, struct variant v)
{
    const struct kind *const kind = kind_at(recipe, node);
    const uint8_t *const choices = recipe.data + node * NODE_BYTES + 1;
    const size_t count = recipe.len / NODE_BYTES;
    buffer_puts(out, "node { name: ");
    write_name(out, recipe, node, v);
    buffer_printf(out, "op: '%s' ", v.has_odd_op_out && node + 1 == count ? "Tanh" : kind->op);
    for (size_t i = 0; i < kind->inputs; i++) {
        buffer_puts(out, "input: ");
        write_name(out, recipe, v.has_cycles ? choices[i] % count : node - 1 - choices[i] % CLAMP(node, 1, REACH), v);
    }
    if (kind->attr)
        buffer_printf(out, "attr { %s %d } } } ", kind->attr, choices[1] % 3);
    buffer_puts(out, "}\n");
}

struct graph *graph_from_recipe(struct bytes recipe, struct variant variant)
{
    struct buffer text = {0};
    recipe = recipe.len < NODE_BYTES ? bytes_of("abc")
                                     : bytes_at(recipe.data, MIN(recipe.len, (size_t)MOST_NODES * NODE_BYTES));
    const size_t count = recipe.len / NODE_BYTES;
    for (size_t i = 0; i < count; i++)
        write_node(&text, recipe, variant.is_reversed ? count - 1 - i : i, variant);
    struct graph *const g = graph_from_text(buffer_text(&text));
    buffer_free(&text);
    return g;
}

struct graph *graph_from_text(const char *text)
{
    struct source source;
    struct error err = {0};
    graph_defs defs = {0};
    source_open_memory(&source, bytes_of(text));
    if (!graphs_from_source(&source, &defs, &err) || err.text[0]) {
        fprintf(stderr, "a test's graph is wrong: %s\n", err.text);
        abort();
    }
    struct graph *const g = graph_link(defs.at);
    source_close(&source);
    VEC_FREE(&defs);
    return g;
}

static bool open_constant(struct tensor_source *s, enum side side, const void *node, struct tensor *out,
                          struct error *err)
{
    const struct tensor *const t = node_constant(node);
    (void)s, (void)side, (void)err;
    if (!t || !tensor_is_at_hand(t))
        return false;
    *out = *t;
    return true;
}

static bool trust(struct tensor_source *s, enum side side, struct error *err)
{
    (void)s, (void)side, (void)err;
    return true;
}

void compare_in_memory(struct differences *out, const struct graph *a, const struct graph *b)
{
    differences_free(out);
    compare_graphs(out, (const struct graph *[]){a, b}, &(struct tensor_source){open_constant, trust});
    differences_sort(out);
}
