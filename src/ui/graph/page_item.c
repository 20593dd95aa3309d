/* The page about one op or tensor. */
#include "base/human.h"
#include "data/quantization.h"
#include "graph/attr_text.h"
#include "ui/graph/node_rows.h"
#include "ui/graph/page.h"

#include <inttypes.h>

enum { VALUE_COLUMN = 11, MOST_OUTPUTS_SHOWN = 1000 };

static void write_roles(struct page *p, const struct graph *g, const struct output *tensor)
{
    for (size_t i = 0, first = p->doc.lines.len; i < g->ports.len && page_has_room(p, first); i++) {
        const struct port_def *const def = &g->ports.at[i].def;
        if (g->ports.at[i].item.tensor != tensor)
            continue;
        doc_label(&p->doc, VALUE_COLUMN, "role");
        if (def->signature)
            doc_printf(&p->doc, WARNING, "%s %s of %s", def->is_output ? "output" : "input", def->key->text,
                       def->signature->text);
        else
            doc_printf(&p->doc, WARNING, "%san %s of the model", g->ports.at[i].is_likely ? "likely " : "",
                       def->is_output ? "output" : "input");
    }
}

/* Follows the tensor's type on its line. */
static void write_shape_source(struct page *p, const struct output *tensor)
{
    const bool conflicts = tensor->shape_source == SHAPE_IN_CONFLICT;
    struct buffer text = {0};
    /* An importer that supplies its own counts also computes shapes, which would wrongly be labelled "stated". */
    if (tensor->shape.has_rank && !(tensor->node->def && tensor->node->def->counts))
        buffer_puts(&text, tensor->shape_source == SHAPE_INFERRED ? "  inferred" : "  stated");
    if (tensor->other_shape) {
        buffer_puts(&text, conflicts ? ", but its inputs give " : "; the file states ");
        shape_format(&text, *tensor->other_shape, "?");
    }
    doc_text(&p->doc, conflicts ? WARNING : FAINT, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_quantization(struct page *p, const struct quantization *q)
{
    if (!q)
        return;
    struct buffer text = {0};
    quantization_describe(&text, q);
    doc_label(&p->doc, VALUE_COLUMN, "quantized");
    doc_text(&p->doc, PLAIN, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_scales(struct page *p, const struct quantization *q)
{
    if (!q || q->count == 1)
        return;
    doc_heading(&p->doc, "Scale and zero point along axis %d", q->axis);
    for (size_t i = 0, first = p->doc.lines.len; i < q->count && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        doc_printf(&p->doc, FAINT, "%5zu", i);
        doc_printf(&p->doc, PLAIN, "  %-14.8g  %" PRId64, (double)q->scales[i], q->zero_points[i]);
    }
}

static void write_tensor_facts(struct page *p, const struct graph *g, struct item item)
{
    const struct node *const n = item.node;
    doc_label(&p->doc, VALUE_COLUMN - 2, "tensor");
    page_type(p, item_type(item));
    write_shape_source(p, item.tensor);
    write_quantization(p, tensor_quantization(item.tensor));
    doc_label(&p->doc, VALUE_COLUMN, "from");
    if (n->def) {
        doc_printf(&p->doc, PLAIN, "output %u of ", item.tensor->index);
        page_item(p, (struct item){n, NULL}, 0);
    } else {
        doc_printf(&p->doc, PLAIN, "argument %u of the function", n->argument);
    }
    const struct output *const origin = tensor_origin(item.tensor);
    if (origin != item.tensor) {
        doc_label(&p->doc, VALUE_COLUMN, "same as");
        page_item(p, (struct item){origin->node, origin->node->is_variable ? NULL : origin}, 0);
    }
    write_roles(p, g, item.tensor);
}

static void write_op_facts(struct page *p, const struct graph *g, const struct node *n)
{
    doc_label(&p->doc, VALUE_COLUMN, graph_dialect(g)->nodes_are_layers ? "layer" : "op");
    doc_text(&p->doc, item_style((struct item){n, NULL}), name_bytes(n->op));
    if (n->is_variable) {
        doc_label(&p->doc, VALUE_COLUMN - 2, "variable");
        page_type(p, n->variable);
        doc_puts(&p->doc, PLAIN, n->is_trainable ? ", trainable" : "");
    }
    if (n->checkpoint_key && n->checkpoint_key != n->name) {
        doc_label(&p->doc, VALUE_COLUMN, "saved as");
        doc_text(&p->doc, PLAIN, name_bytes(n->checkpoint_key));
    }
    if (n->def->device) {
        doc_label(&p->doc, VALUE_COLUMN, "device");
        doc_text(&p->doc, PLAIN, name_bytes(n->def->device));
    }
}

static void write_call(struct page *p, const struct graph *g, const struct name *function, const char *label)
{
    const struct body *const callee = map_get(&g->bodies_by_name, map_key(function));
    if (callee) {
        doc_label(&p->doc, VALUE_COLUMN, label);
        page_function(p, callee);
    }
}

static void write_calls(struct page *p, const struct graph *g, const struct node *n)
{
    write_call(p, g, n->op, "calls");
    for (size_t i = 0, first = p->doc.lines.len; i < n->def->attrs.len && page_has_room(p, first); i++) {
        const struct attr *const attr = &n->def->attrs.at[i];
        for (size_t j = 0; attr->kind == ATTR_FUNCTION && j < attr->count && page_has_room(p, first); j++)
            write_call(p, g, attr->items[j].function, name_is(attr->key, "f") ? "calls" : attr->key->text);
    }
}

static void write_outputs(struct page *p, const struct node *n)
{
    doc_heading(&p->doc, "Outputs, and what takes them");
    for (size_t i = 0, first = p->doc.lines.len;
         i < MIN(n->output_count, MOST_OUTPUTS_SHOWN) && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        page_link(p, (struct page_link){.place = {.item = {n, &n->outputs[i]}}});
        if (n->outputs[i].name)
            doc_text(&p->doc, STRONG, name_bytes(n->outputs[i].name));
        else
            doc_printf(&p->doc, STRONG, ":%zu", i);
        page_type(p, item_type((struct item){n, &n->outputs[i]}));
        write_shape_source(p, &n->outputs[i]);
        page_write_consumers(p, n, &n->outputs[i], 2);
    }
    if (n->output_count == 0 || n->output_count > MOST_OUTPUTS_SHOWN) {
        doc_line(&p->doc, 0);
        doc_puts(&p->doc, FAINT,
                 n->output_count ? "The rest are in the list of nodes."
                 : n->signature  ? "None: this op is run for its effect, and there is no tensor :0."
                                 : "The op is not one that tftop knows, and nothing takes an output of it.");
    }
    page_write_consumers(p, n, NULL, 0);
}

static void write_attrs(struct page *p, const struct node *n)
{
    int width = 0;
    struct buffer text = {0};
    const struct attrs attrs = n->def->attrs;
    for (size_t i = 0; i < attrs.len; i++)
        width = MAX(width, (int)MIN(attrs.at[i].key->len + 2, (size_t)p->doc.width / 2));
    if (attrs.len)
        doc_heading(&p->doc, "Attributes");
    for (size_t i = 0, first = p->doc.lines.len; i < attrs.len && page_has_room(p, first); i++) {
        buffer_truncate(&text, 0);
        attr_describe(&text, &attrs.at[i]);
        doc_label(&p->doc, width, attrs.at[i].key->text);
        doc_text(&p->doc, PLAIN, buffer_bytes(&text));
    }
    buffer_free(&text);
}

void page_write_facts(struct page *p, const struct graph *g, struct item item)
{
    const struct node *const n = item.node;
    if (item.tensor) {
        write_tensor_facts(p, g, item);
    } else {
        write_op_facts(p, g, n);
        write_calls(p, g, n);
    }
    if (n->body->name) {
        doc_label(&p->doc, VALUE_COLUMN, "in");
        page_function(p, n->body);
    }
}

void page_write_edges(struct page *p, struct item item)
{
    const struct node *const n = item.node;
    if (n->input_count) {
        doc_heading(&p->doc, item.tensor ? "Made from" : "Inputs");
        page_write_feeders(p, n);
    }
    if (!item.tensor) {
        write_outputs(p, n);
        write_attrs(p, n);
        return;
    }
    doc_heading(&p->doc, "Taken by");
    const size_t lines = p->doc.lines.len;
    page_write_consumers(p, n, item.tensor, 0);
    if (p->doc.lines.len == lines) {
        doc_line(&p->doc, 2);
        doc_puts(&p->doc, FAINT, "nothing");
    }
    write_scales(p, tensor_quantization(item.tensor));
}
