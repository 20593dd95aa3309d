#include "fuzz/fuzz.h"

#include "data/nonfinite.h"
#include "graph/attr_text.h"
#include "graph/example_spec.h"
#include "graph/inline.h"
#include "graph/layers/layers.h"
#include "graph/values.h"
#include "query/tensor/tensor_stats.h"
#include "query/tensor/tensor_text.h"
#include "support/compared.h"
#include "text/outline.h"

enum { WIDTH = 60, NODES_ASKED_IN_DEPTH = 12 };

void question_tensor(const struct tensor *t)
{
    struct buffer text = {0};
    struct excerpt excerpt = {0};
    struct tensor_stats stats;
    struct stat_text figures[MOST_STAT_TEXTS];
    struct error err;
    if (excerpt_read(&excerpt, t, (struct excerpt_size){40, 64}, &err))
        excerpt_print(&text, &excerpt, WIDTH);
    for (size_t i = 0; i < text.len; i++)
        INSIST(text.at[i] == '\n' || (text.at[i] >= ' ' && text.at[i] <= '~'));
    if (tensor_stats_compute(&stats, t, NULL, &err)) {
        struct nonfinite found;
        if (dtype_info(t->dtype)->class == CLASS_FLOAT && nonfinite_find(&found, t, NULL, &err))
            INSIST(found.nan == stats.nan && found.infinite == stats.infinite);
        tensor_stats_describe(&stats, figures);
        tensor_stats_draw(&text, &stats, WIDTH);
    }
    excerpt_free(&excerpt);
    buffer_free(&text);
}

static void question_edges(const struct graph *g, const struct node *n)
{
    for (uint32_t i = 0; i < n->input_count; i++) {
        const struct edge *const e = &n->inputs[i];
        INSIST(e->to == n && (!e->tensor || (e->tensor->node == e->from && e->tensor->index < e->from->output_count)));
        edge_argument(g, e);
    }
    for (uint32_t i = 0; i < n->consumer_count; i++)
        INSIST(n->consumers[i]->from == n);
}

static void question_input(const struct graph *g, const struct output *input, struct buffer *text)
{
    struct example_spec spec = example_spec_of(g, input, &(size_t){0});
    VEC_EACH (i, &spec.features) {
        buffer_add(text, spec.features.at[i].key);
        feature_spec_describe(text, &spec.features.at[i]);
    }
    VEC_FREE(&spec.features);
}

static void question_in_depth(const struct graph *g, const struct node *n, struct buffer *text)
{
    struct saved_as saved;
    struct needs needs = node_needs(n);
    summary_list summaries = {0};
    if (n->is_variable && variable_saved_as(g, n, &saved))
        buffer_add(text, saved.key);
    if (n->output_count) {
        INSIST(tensor_origin(&n->outputs[0]));
        graph_summaries(g, &n->outputs[0], &summaries);
        question_input(g, &n->outputs[0], text);
    }
    if (node_constant(n))
        question_tensor(node_constant(n));
    for (size_t i = 0; n->def && i < n->def->attrs.len; i++)
        attr_describe(text, &n->def->attrs.at[i]);
    VEC_FREE(&summaries);
    VEC_FREE(&needs.feeds);
}

static void question_scopes(const struct body *body)
{
    struct outline outline = {.open_by_default = true};
    const struct name **const names = xcalloc(body->node_count, sizeof *names);
    for (size_t i = 0; i < body->node_count; i++)
        names[i] = body->nodes[i].name;
    outline_build(&outline, names, body->node_count);
    VEC_EACH (i, &outline.rows)
        INSIST(outline.rows.at[i].label_at <= outline.rows.at[i].path->len && outline_parent(&outline, i) <= i);
    INSIST(!body->node_count || outline_row_of(&outline, body->node_count - 1) < outline.rows.len);
    VEC_FREE(&outline.rows);
    free((void *)names);
}

static void question_layers(const struct graph *g)
{
    struct layers *const l = layers_find(g, graph_main_signature(g));
    struct map seen = {0};
    VEC_EACH (i, &l->each) {
        const struct layer *const layer = &l->each.at[i];
        INSIST(layer->type && layer->op_count && !map_get(&seen, map_key(layer->name)));
        map_put_const(&seen, map_key(layer->name), layer);
        for (size_t j = 0; j < layer->input_count; j++)
            INSIST(layer->inputs[j] < i);
        for (size_t j = 0; j < layer->op_count; j++) {
            INSIST(layer->ops[j]->origin && !map_get(&seen, map_key(layer->ops[j])));
            map_put_const(&seen, map_key(layer->ops[j]), layer);
        }
    }
    map_free(&seen);
    layers_free(l);
}

static void question_graph(const struct graph *g)
{
    struct buffer text = {0};
    summary_list summaries = {0};
    size_t counted = 0;
    for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++) {
        question_scopes(body);
        for (size_t i = 0; i < body->node_count; i++) {
            const struct node *const n = &body->nodes[i];
            INSIST(body_find(body, name_bytes(n->name)).node);
            type_describe(&text, item_type((struct item){n, n->output_count ? n->outputs : NULL}), "?");
            question_edges(g, n);
            if (counted++ % (g->node_count / NODES_ASKED_IN_DEPTH + 1) == 0)
                question_in_depth(g, n, &text);
        }
    }
    for (size_t i = 0; i < MIN(g->ports.len, NODES_ASKED_IN_DEPTH); i++)
        if (g->ports.at[i].item.tensor)
            question_input(g, g->ports.at[i].item.tensor, &text);
    struct example_spec spec = example_spec_of_model(g);
    VEC_FREE(&spec.features);
    question_layers(g);
    graph_summaries(g, NULL, &summaries);
    VEC_FREE(&summaries);
    buffer_free(&text);
}

static void question_differences(const struct graph *g)
{
    struct differences d = {0};
    compare_in_memory(&d, g, g);
    INSIST(!d.list.len);
    differences_free(&d);
}

void question_graphs(graph_defs *defs)
{
    VEC_EACH (i, defs) {
        struct graph *const g = graph_link(&defs->at[i]);
        question_graph(g);
        question_differences(g);
        graph_free(g);
    }
    VEC_FREE(defs);
}

void load_batch(struct model *m, struct batch *batch)
{
    const uint64_t file = m->hosts.len ? m->hosts.at[0]->files_by_number.len : 0;
    const struct log_origin origin = {name_format("%d", (int)file), name_of("run"), .traits.source = SOURCE_EVENTS};
    struct log_status status = {.facts.source = SOURCE_EVENTS};
    model_apply(m, &(struct model_message){MESSAGE_FILE_ADDED, file, .added.origin = origin});
    model_apply(m, &(struct model_message){MESSAGE_BATCH, file, .batch = batch_hand_over(batch, &status)});
    model_settle(m);
}
