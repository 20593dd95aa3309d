/* The page about a whole graph, or about one function. */
#include "base/human.h"
#include "data/quantization.h"
#include "graph/example_spec.h"
#include "ui/graph/page.h"

enum { NAME_COLUMN = 8 };

static void write_features(struct page *p, const struct graph *g, const struct output *input)
{
    struct example_spec spec = example_spec_of(g, input, &p->feature_steps);
    struct buffer text = {0};
    if (spec.message) {
        doc_line(&p->doc, NAME_COLUMN);
        doc_printf(&p->doc, WARNING, "takes serialized %ss, with features:", spec.message);
    }
    for (size_t i = 0, first = p->doc.lines.len; i < spec.features.len && page_has_room(p, first); i++) {
        buffer_truncate(&text, 0);
        feature_spec_describe(&text, &spec.features.at[i]);
        doc_line(&p->doc, NAME_COLUMN + 2);
        doc_text(&p->doc, PLAIN, spec.features.at[i].key);
        doc_printf(&p->doc, FAINT, "  %s", buffer_text(&text));
    }
    if (spec.cut_short) {
        doc_line(&p->doc, NAME_COLUMN);
        doc_puts(&p->doc, WARNING, "the search for its features is past the limit on effort");
    }
    buffer_free(&text);
    VEC_FREE(&spec.features);
}

static void write_port(struct page *p, const struct graph *g, const struct port *port)
{
    const struct port_def *const def = &port->def;
    doc_label(&p->doc, NAME_COLUMN, def->is_output ? "output" : "input");
    if (port->item.node)
        page_link(p, (struct page_link){.place = {.item = port->item}});
    if (def->key)
        doc_printf(&p->doc, PLAIN, "%s = ", def->key->text);
    doc_text(&p->doc, STRONG, name_bytes(def->tensor));
    page_type(p, (struct handle){def->dtype, def->shape});
    if (tensor_quantization(port->item.tensor)) {
        struct buffer text = {0};
        quantization_describe(&text, tensor_quantization(port->item.tensor));
        doc_line(&p->doc, NAME_COLUMN);
        doc_text(&p->doc, FAINT, buffer_bytes(&text));
        buffer_free(&text);
    }
    if (!def->is_output)
        write_features(p, g, port->item.tensor);
}

static void write_ports(struct page *p, const struct graph *g)
{
    const struct name *signature = NULL;
    if (!graph_has_signatures(g))
        doc_heading(&p->doc, "Inputs and %soutputs", g->def.ports.len ? "" : "likely ");
    for (size_t i = 0, first = p->doc.lines.len; i < g->ports.len && page_has_room(p, first); i++) {
        const struct port *const port = &g->ports.at[i];
        if (port->def.signature != signature)
            doc_heading(&p->doc, "Signature %s", port->def.signature->text);
        signature = port->def.signature;
        if (!port_plumbing(port))
            write_port(p, g, port);
    }
    if (!g->def.ports.len) {
        doc_line(&p->doc, 0);
        doc_puts(&p->doc, FAINT, "The file has no signature, so these are judged from its edges.");
    }
}

static void write_size(struct page *p, const struct graph *g)
{
    size_t plumbing[PLUMBINGS] = {0};
    doc_heading(&p->doc, "Size");
    if (g->parameters) {
        doc_line(&p->doc, 0);
        doc_puts(&p->doc, PLAIN, g->has_uncounted_layers ? "At least " : "");
        doc_puts(&p->doc, STRONG, human_plural(g->parameters, "parameter").text);
        if (!graph_dialect(g)->nodes_are_layers)
            doc_printf(&p->doc, PLAIN, " in %s",
                       g->variable_count ? human_plural(g->variable_count, "variable").text : "constants");
        doc_puts(&p->doc, PLAIN, g->trainable_parameters ? "," : "");
        if (g->trainable_parameters)
            doc_printf(&p->doc, PLAIN, " %s trainable", human_grouped(g->trainable_parameters).text);
    }
    doc_line(&p->doc, 0);
    doc_printf(&p->doc, PLAIN, "%s, %s",
               human_plural(g->node_count, graph_dialect(g)->nodes_are_layers ? "layer" : "op").text,
               human_plural(g->tensor_count, "tensor").text);
    if (g->body_count > 1)
        doc_printf(&p->doc, PLAIN, ", %s", human_plural(g->body_count - 1, "function").text);
    if (g->def.version)
        doc_printf(&p->doc, FAINT, "; %s%s", graph_dialect(g)->version_label, g->def.version->text);
    for (size_t i = 0; i < g->bodies[0].node_count; i++)
        plumbing[g->bodies[0].nodes[i].plumbing]++;
    if (plumbing[PLUMBING_NONE] < g->bodies[0].node_count)
        doc_heading(&p->doc, "Plumbing, set apart");
    for (enum plumbing kind = PLUMBING_NONE + 1; kind < PLUMBINGS; kind++) {
        if (!plumbing[kind])
            continue;
        doc_line(&p->doc, 0);
        doc_printf(&p->doc, PLAIN, "%s for the %s", human_plural(plumbing[kind], "op").text, plumbing_name(kind));
        for (size_t i = 0, first = p->doc.lines.len; i < g->ports.len && page_has_room(p, first); i++)
            if (port_plumbing(&g->ports.at[i]) == kind)
                write_port(p, g, &g->ports.at[i]);
    }
}

static void write_function(struct page *p, const struct body *f)
{
    doc_heading(&p->doc, "Arguments and results");
    for (size_t i = 0, first = p->doc.lines.len; i < f->def->signature.input_count && page_has_room(p, first); i++) {
        doc_label(&p->doc, NAME_COLUMN, "input");
        page_item(p, (struct item){f->arguments[i], f->arguments[i]->outputs}, 0);
    }
    for (size_t i = 0, first = p->doc.lines.len; i < f->def->signature.output_count && page_has_room(p, first); i++) {
        doc_label(&p->doc, NAME_COLUMN, "output");
        if (f->results[i].tensor)
            page_item(p, (struct item){f->results[i].from, f->results[i].tensor}, 0);
        else
            doc_text(&p->doc, WARNING, f->results[i].written);
    }
    if (f->callers.len)
        doc_heading(&p->doc, "Called by");
    for (size_t i = 0, first = p->doc.lines.len; i < f->callers.len && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        page_item(p, (struct item){f->callers.at[i], NULL}, 0);
        if (f->callers.at[i]->body->name)
            doc_printf(&p->doc, FAINT, "  in %s", f->callers.at[i]->body->name->text);
    }
    page_op_counts(p, f, f + 1, NULL);
}

void page_write_overview(struct page *p, const struct graph_state *state)
{
    const struct graph *const g = state->graph;
    if (state->place.scope) {
        write_function(p, state->place.scope);
        return;
    }
    if (graph_state_opening(state)->error.text[0]) {
        doc_line(&p->doc, 0);
        doc_printf(&p->doc, BAD, "%s. The rest is shown.", graph_state_opening(state)->error.text);
    }
    p->feature_steps = 0;
    write_ports(p, g);
    write_size(p, g);
    if (g->body_count > 1)
        doc_heading(&p->doc, "Functions");
    for (size_t i = 1, first = p->doc.lines.len; i < g->body_count && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        page_function(p, &g->bodies[i]);
    }
    page_op_counts(p, g->bodies, g->bodies + g->body_count, NULL);
}
