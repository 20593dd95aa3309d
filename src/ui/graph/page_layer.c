/* The page about a layer, or about a block of them. */
#include "base/human.h"
#include "graph/layers/layer_rows.h"
#include "ui/graph/page.h"

enum { VALUE_COLUMN = 9 };

struct subject {
    const struct layers *layers;
    struct bytes prefix;
    uint32_t first, end;
};

/* Only the first line of a list has the label. */
static void label_once(struct page *p, const char *label, size_t first_line)
{
    doc_label(&p->doc, VALUE_COLUMN, p->doc.lines.len == first_line ? label : " ");
}

static void write_layer(struct page *p, const struct subject *s, const struct layer *layer)
{
    page_link(p, (struct page_link){.place = {.layer = layer}});
    doc_text(&p->doc, PLAIN, name_without(name_bytes(layer->name), s->prefix));
}

static void write_sources(struct page *p, const struct subject *s)
{
    struct map seen = {0};
    const size_t first = p->doc.lines.len;
    bool has_room = true;
    for (const struct layer *l = s->layers->each.at + s->first; has_room && l < s->layers->each.at + s->end; l++) {
        for (size_t i = 0; i < l->input_count && (has_room = page_has_room(p, first)); i++) {
            if (l->inputs[i] >= s->first || map_get(&seen, l->inputs[i]))
                continue;
            map_put(&seen, l->inputs[i], p);
            label_once(p, "from", first);
            write_layer(p, s, &s->layers->each.at[l->inputs[i]]);
        }
    }
    map_free(&seen);
}

static bool takes_from(const struct layer *l, const struct subject *s)
{
    for (size_t i = 0; i < l->input_count; i++)
        if (l->inputs[i] >= s->first && l->inputs[i] < s->end)
            return true;
    return false;
}

static void write_takers(struct page *p, const struct subject *s)
{
    for (size_t i = s->end, first = p->doc.lines.len; i < s->layers->each.len && page_has_room(p, first); i++) {
        if (takes_from(&s->layers->each.at[i], s)) {
            label_once(p, "to", first);
            write_layer(p, s, &s->layers->each.at[i]);
        }
    }
}

static void write_cost(struct page *p, const struct subject *s, enum layer_measure measure, const char *label)
{
    const struct layer_cost cost = layers_cost(s->layers, s->first, s->end, measure);
    const struct layer_cost total = layers_cost(s->layers, 0, (uint32_t)s->layers->each.len, measure);
    if (!cost.known && !cost.is_partial)
        return;
    doc_label(&p->doc, VALUE_COLUMN, label);
    if (cost.known)
        doc_printf(&p->doc, PLAIN, "%s%s", cost.is_partial ? "at least " : "", human_grouped(cost.known).text);
    else
        doc_puts(&p->doc, FAINT, "not known");
    if (cost.known)
        doc_printf(&p->doc, FAINT, "  %s of %s", human_share(cost.known, total.known).text,
                   total.is_partial ? "those known" : "all");
}

/* The bytes of whole scopes with which both names start. */
static size_t shared_scopes(struct bytes a, struct bytes b)
{
    size_t shared = 0;
    for (size_t i = 0; i + 1 < a.len && i < b.len && a.data[i] == b.data[i]; i++)
        shared = a.data[i] == '/' ? i + 1 : shared;
    return shared;
}

/* A link to the file's own node, named from the scope of the layer's output. */
static void write_node(struct page *p, const struct layer *l, const struct node *n, const struct output *tensor)
{
    const struct item item = layer_item(n, tensor);
    struct buffer name = {0};
    item_name(&name, item);
    const size_t shared = l->output ? shared_scopes(buffer_bytes(&name), name_bytes(l->output->node->origin->name)) : 0;
    page_link(p, (struct page_link){.place = {.item = item}});
    doc_puts(&p->doc, FAINT, shared ? "…/" : "");
    doc_text(&p->doc, PLAIN, bytes_from(buffer_bytes(&name), shared));
    buffer_free(&name);
}

static void write_parts(struct page *p, const struct layer *l)
{
    doc_line(&p->doc, 0);
    for (size_t i = 0, first = p->doc.lines.len; i < l->weight_count && page_has_room(p, first); i++) {
        const struct node *const n = l->weights[i];
        label_once(p, "weights", first);
        write_node(p, l, n, NULL);
        page_type(p, item_type((struct item){n, n->is_variable || !n->output_count ? NULL : n->outputs}));
    }
    if (!l->output)
        return;
    if (l->output->node->op) {
        doc_label(&p->doc, VALUE_COLUMN, "op");
        write_node(p, l, l->output->node, NULL);
        if (l->op_count > 1)
            doc_printf(&p->doc, FAINT, " and %s more", human_grouped(l->op_count - 1).text);
    }
    doc_label(&p->doc, VALUE_COLUMN, "tensor");
    write_node(p, l, l->output->node, l->output);
    page_type(p, (struct handle){l->output->dtype, l->shape});
}

static void write_members(struct page *p, const struct subject *s, struct bytes prefix)
{
    struct buffer kind = {0};
    doc_heading(&p->doc, "Layers");
    for (size_t i = s->first, first = p->doc.lines.len; i < s->end && page_has_room(p, first); i++) {
        buffer_truncate(&kind, 0);
        layer_kind_text(&kind, &s->layers->each.at[i]);
        doc_line(&p->doc, 0);
        write_layer(p, &(struct subject){.prefix = prefix}, &s->layers->each.at[i]);
        doc_tab(&p->doc, 2 * VALUE_COLUMN);
        doc_text(&p->doc, FAINT, buffer_bytes(&kind));
    }
    buffer_free(&kind);
}

void page_write_layer(struct page *p, const struct layers *layers, const struct layer *layer,
                      const struct layer_block *block)
{
    const uint32_t first = (uint32_t)(layer - layers->each.at);
    const struct subject s = {layers, layers_shared_prefix(layers), first, block ? block->end : first + 1};
    struct buffer kind = {0};
    if (block)
        buffer_puts(&kind, human_plural(s.end - s.first, "layer").text);
    else
        layer_kind_text(&kind, layer);
    doc_line(&p->doc, 0);
    doc_text(&p->doc, ACCENT, buffer_bytes(&kind));
    buffer_free(&kind);
    if (!block && (layer->is_input || layer->is_output))
        doc_printf(&p->doc, WARNING, "  an %s of the model", layer->is_output ? "output" : "input");
    write_sources(p, &s);
    write_takers(p, &s);
    write_cost(p, &s, MEASURE_PARAMETERS, "params");
    write_cost(p, &s, MEASURE_MULTIPLY_ADDS, "MACs");
    if (block)
        write_members(p, &s, layer_block_prefix(layers, block));
    else
        write_parts(p, layer);
}
