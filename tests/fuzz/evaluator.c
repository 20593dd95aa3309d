/* Computes the tensors of a graph in the short notation. What a rehearsal refuses, a run must not give. */
#include "fuzz/fuzz.h"
#include "graph/inline.h"
#include "support/evaluated.h"
#include "support/sketch.h"

enum { MOST_TARGETS = 24 };

static void compute_all(const struct graph *g)
{
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(g->bodies->node_count, MOST_TARGETS); i++) {
        const struct node *const n = &g->bodies->nodes[i];
        const struct output *const target = n->output_count ? &n->outputs[i % n->output_count] : NULL;
        const enum evaluated rehearsed = evaluate_with_ones(g, target, true, &text);
        buffer_truncate(&text, 0);
        const enum evaluated run = evaluate_with_ones(g, target, false, &text);
        INSIST(text.len > 0);
        INSIST(rehearsed != EVALUATED_REFUSED || run != EVALUATED_FINE);
    }
    buffer_free(&text);
}

static void run(struct bytes input)
{
    graph_defs defs = {0};
    sketch_read(input, &defs, &(struct error){0});
    VEC_EACH (i, &defs) {
        struct graph *const g = graph_link(&defs.at[i]);
        compute_all(g);
        if (!graph_is_flat(g)) {
            struct graph *const flat = graph_inline(g, NULL);
            compute_all(flat);
            graph_free(flat);
        }
        graph_free(g);
    }
    VEC_FREE(&defs);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    while ((bytes_ends(bytes_of(path), "evaluated.txt") || bytes_ends(bytes_of(path), "shapes.txt")) && content.len)
        seed_add(out, sketch_next(&content));
}

const struct target evaluator_target = {"evaluator", run, sow};
