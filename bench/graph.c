/* Opening and searching a graph of many nodes, and opening one of large weights. */
#include "graph_writer.h"
#include "measure.h"
#include "session.h"

#include <err.h>

enum { NODES = 200000, WEIGHTS = 125, WEIGHT_FLOATS = 1000000 };

static void write_towers(FILE *file, int first_tower)
{
    static const char *const ops[] = {"MatMul", "BiasAdd", "Maximum", "Mul"};
    char *before = xstrdup("x");
    struct buffer node = {0};
    node_write(&node, file, before, "Placeholder");
    for (int i = 1; i < NODES; i++) {
        char *const name =
            xformat("tower_%d/block_%d/layer_%d/%s", first_tower + i / 20000, i / 200 % 100, i / 4 % 50, ops[i % 4]);
        node_add_input(&node, before);
        node_add_input(&node, "x");
        node_write(&node, file, name, ops[i % 4]);
        free(before);
        before = name;
    }
    free(before);
}

static void write_many_nodes(FILE *file)
{
    write_towers(file, 0);
}

static void write_renumbered(FILE *file)
{
    write_towers(file, 1);
}

static void write_large_weights(FILE *file)
{
    struct buffer node = {0};
    struct buffer content = {0};
    buffer_repeat(&content, "1234", WEIGHT_FLOATS);
    for (int i = 0; i < WEIGHTS; i++) {
        char *const name = xformat("layer_%d/kernel", i);
        node_add_value(&node, DTYPE_FLOAT32, DIMS(WEIGHT_FLOATS), buffer_bytes(&content));
        node_write(&node, file, name, "Const");
        free(name);
    }
    buffer_free(&content);
}

static void open_graph(const struct bench *b, const char *title, void (*write)(FILE *), const char *keys)
{
    char *const path = graph_write(b, write);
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

static void compare_graphs(const struct bench *b)
{
    char *const first = xformat("%s/first.pb", b->directory);
    char *const written = graph_write(b, write_many_nodes);
    if (rename(written, first) != 0)
        err(1, "%s", first);
    char *const second = graph_write(b, write_renumbered);
    const char *const argv[] = {"sh",   "-c", "\"$0\" --diff \"$1\" \"$2\" 2>/dev/null; test $? -le 1", b->tftop, first,
                                second, NULL};
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("--diff of two such graphs, one renumbered: %.2f s, %.0f MB\n", cost.seconds, cost.peak_megabytes);
    remove(first);
    remove(second);
    free(first);
    free(written);
    free(second);
}

void bench_graph(const struct bench *b)
{
    putchar('\n');
    open_graph(b, "A graph of 200,000 nodes", write_many_nodes, "/block_[1-4]+.*layer_7 op=Mul !tower_3 dtype=float");
    compare_graphs(b);
    open_graph(b, "A frozen graph of 500 MB", write_large_weights, "");
}
