/* --layers: a row for each layer, inputs first. A table draws the edges beside them. */
#include "draw/gutter.h"
#include "graph/inline.h"
#include "graph/layers/layer_rows.h"
#include "report/graph/graphs.h"
#include "report/graph/modules.h"
#include "report/json.h"
#include "text/quoting.h"

#include <inttypes.h>

enum { LANES = 8 };

static void write_count(struct rows *rows, uint64_t count)
{
    if (count == UNKNOWN_COUNT)
        row_null(rows);
    else
        row_number(rows, number_u64(count));
}

static void write_inputs(struct rows *rows, const struct layers *l, const struct layer *layer, struct buffer *text)
{
    row_json_begin(rows);
    row_json_add(rows, bytes_of("["));
    for (size_t i = 0; i < layer->input_count; i++) {
        buffer_truncate(text, 0);
        buffer_repeat(text, ",", i > 0);
        json_quote(text, name_bytes(l->each.at[layer->inputs[i]].name));
        row_json_add(rows, buffer_bytes(text));
    }
    row_json_add(rows, bytes_of("]"));
    row_json_end(rows);
}

static void write_fields(struct rows *rows, const struct layers *l, const struct name *run)
{
    struct buffer text = {0};
    VEC_EACH (i, &l->each) {
        const struct layer *const layer = &l->each.at[i];
        row_name(rows, layer->name);
        row_name(rows, layer->type);
        row_shape(rows, layer->shape);
        write_count(rows, layer->parameters);
        write_count(rows, layer->multiply_adds);
        write_inputs(rows, l, layer, &text);
        row_name(rows, run);
        row_name(rows, layer->details);
    }
    buffer_free(&text);
}

static void flush_cell(struct rows *rows, struct buffer *text)
{
    row_text(rows, text->len ? buffer_bytes(text) : bytes_of("-"));
    buffer_truncate(text, 0);
}

static void write_totals(struct rows *rows, const struct layers *l, const struct name *run)
{
    row_word(rows, "");
    row_word(rows, "total");
    row_word(rows, l->sums_are_partial ? "of what is known" : "");
    row_word(rows, "");
    write_count(rows, l->parameters);
    write_count(rows, l->multiply_adds);
    row_name(rows, run);
    row_word(rows, "");
}

/* The details go with the type, and the inputs come last, since a join may have many. */
static void write_table(struct rows *rows, const struct layers *l, const struct name *run)
{
    struct row_inputs *const edges = xcalloc(l->each.len, sizeof *edges);
    struct gutter gutter = {0};
    struct buffer text = {0};
    const struct bytes prefix = layers_shared_prefix(l);
    VEC_EACH (i, &l->each)
        edges[i] = (struct row_inputs){l->each.at[i].inputs, l->each.at[i].input_count};
    gutter_build(&gutter, edges, l->each.len, LANES);
    VEC_EACH (i, &l->each) {
        const struct layer *const layer = &l->each.at[i];
        gutter_text(&text, &gutter, i);
        flush_cell(rows, &text);
        row_name(rows, layer->name);
        layer_kind_text(&text, layer);
        flush_cell(rows, &text);
        row_shape(rows, layer->shape);
        write_count(rows, layer->parameters);
        write_count(rows, layer->multiply_adds);
        row_name(rows, run);
        for (size_t j = 0; j < layer->input_count; j++) {
            buffer_repeat(&text, ", ", j > 0);
            buffer_add(&text, name_without(name_bytes(l->each.at[layer->inputs[j]].name), prefix));
        }
        flush_cell(rows, &text);
    }
    if (l->each.len)
        write_totals(rows, l, run);
    buffer_free(&text);
    gutter_free(&gutter);
    free(edges);
}

/* Each size that is dynamic, but for a batch, hides the cost of whatever depends on it. */
static void suggest_shape(const struct graph *g, const struct layers *l)
{
    const struct name *const signature = graph_main_signature(g);
    for (size_t i = 0; l->sums_are_partial && i < g->ports.len; i++) {
        const struct port *const port = &g->ports.at[i];
        struct dims d = dims_of(port->def.shape);
        if (port->def.is_output || !port->item.node || port_plumbing(port) || port->def.signature != signature ||
            d.rank < 2 || dims_product(dims_from(d, 1)) >= 0)
            continue;
        struct buffer sizes = {0};
        quote_for_shell(&sizes, name_bytes(port->def.key ? port->def.key : port->item.node->name));
        for (int axis = 0; axis < d.rank; axis++)
            buffer_printf(&sizes, "%s%" PRId64, axis ? "," : "=", d.at[axis] >= 0 ? d.at[axis] : axis ? 128 : 1);
        complain("some costs depend on dynamic sizes; fix those as in --shape %s", sizes.at);
        buffer_free(&sizes);
        return;
    }
}

/* False, having complained, if a --shape does not fit. */
static bool write_graph(const struct request *q, struct rows *rows, const struct graph_cursor *c, bool is_table)
{
    fixed_shapes shapes = {0};
    struct error err;
    VEC_EACH (i, &q->shapes) {
        VEC_PUSH(&shapes, (struct fixed_shape){0});
        if (!fixed_shape_read(&VEC_LAST(&shapes), c->graph, q->shapes.at[i], &err)) {
            complain("--shape %s: %s", q->shapes.at[i], err.text);
            VEC_FREE(&shapes);
            return false;
        }
    }
    struct graph *const again = shapes.len ? graph_read_again(c->graph, &shapes) : NULL;
    struct layers *const l =
        again ? layers_find(again, NULL) : layers_find_fixed(c->graph, graph_main_signature(c->graph), &shapes);
    (is_table ? write_table : write_fields)(rows, l, c->source->run);
    if (is_table && !shapes.len)
        suggest_shape(c->graph, l);
    layers_free(l);
    if (again)
        graph_free(again);
    VEC_FREE(&shapes);
    return true;
}

enum exit_status report_layers(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    struct graph_cursor c = {0};
    const bool is_table = r->request->format == FORMAT_DEFAULT || r->request->format == FORMAT_TABLE;
    const bool has_graph = report_next_graph(r, &c);
    if (!has_graph && !c.failed && !r->request->graph.text && !r->request->shapes.len)
        return report_modules(r, is_table);
    rows_start(&rows, r->request->format, is_table ? " name type shape params macs run inputs" : LAYER_FIELDS);
    for (bool has_more = has_graph; has_more; has_more = report_next_graph(r, &c))
        if (!write_graph(r->request, &rows, &c, is_table))
            return EXIT_TROUBLE;
    return report_conclude_graphs(r, &c, rows_finish(&rows), "the graph has no layers; --nodes lists its ops");
}
