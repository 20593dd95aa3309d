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

static void write_layer(struct page *p, const struct subject *e, const struct layer *layer)
{
    page_link(p, (struct page_link){.place = {.layer = layer}});
    doc_text(&p->doc, PLAIN, name_without(name_bytes(layer->name), e->prefix));
}

static void write_sources(struct page *p, const struct subject *e)
{
    struct map seen = {0};
    const size_t first = p->doc.lines.len;
    bool has_room = true;
    for (const struct layer *l = e->layers->each.at + e->first; has_room && l < e->layers->each.at + e->end; l++) {
        for (size_t i = 0; i < l->input_count && (has_room = page_has_room(p, first)); i++) {
            if (l->inputs[i] >= e->first || map_get(&seen, l->inputs[i]))
                continue;
            map_put(&seen, l->inputs[i], p);
            label_once(p, "from", first);
            write_layer(p, e, &e->layers->each.at[l->inputs[i]]);
        }
    }
    map_free(&seen);
}

static bool takes_from(const struct layer *l, const struct subject *e)
{
    for (size_t i = 0; i < l->input_count; i++)
        if (l->inputs[i] >= e->first && l->inputs[i] < e->end)
            return true;
    return false;
}

static void write_takers(struct page *p, const struct subject *e)
{
    for (size_t i = e->end, first = p->doc.lines.len; i < e->layers->each.len && page_has_room(p, first); i++) {
        if (takes_from(&e->layers->each.at[i], e)) {
            label_once(p, "to", first);
            write_layer(p, e, &e->layers->each.at[i]);
        }
    }
}

static void write_cost(struct page *p, const struct subject *e, enum layer_measure measure, const char *label)
{
    const struct layer_cost cost = layers_cost(e->layers, e->first, e->end, measure);
    const struct layer_cost total = layers_cost(e->layers, 0, (uint32_t)e->layers->each.len, measure);
    if (!cost.known && !cost.is_partial)
        return;
    doc_label(&p->doc, VALUE_COLUMN, label);
    if (cost.known)
        doc_printf(&p->doc, PLAIN, "%s%s", cost.is_partial ? "at least " : "", human_grouped(cost.known).text);
    else
        doc_puts(&p->doc, FAINT, "not known");
    if (cost.known)
        doc_printf(&p->doc, FAINT, "  %.1f%% of %s", 100 * (double)cost.known / (double)total.known,
                   total.is_partial ? "those known" : "all");
}

/* A link to the file's own node. Its name leaves out the layer's, and its type is the one that inlining found. */
static void write_node(struct page *p, const struct subject *e, const struct node *n, const struct output *tensor)
{
    const struct item item = layer_item(n, tensor);
    struct buffer name = {0};
    struct buffer scope = {0};
    item_name(&name, item.node ? item : (struct item){n, tensor});
    buffer_add(&scope, name_bytes(e->layers->each.at[e->first].name));
    buffer_putc(&scope, '/');
    const struct bytes own = name_without(buffer_bytes(&name), buffer_bytes(&scope));
    if (item.node)
        page_link(p, (struct page_link){.place = {.item = item}});
    if (own.len < name.len)
        doc_puts(&p->doc, FAINT, "…/");
    doc_text(&p->doc, PLAIN, own);
    buffer_free(&name);
    buffer_free(&scope);
}

static void write_parts(struct page *p, const struct subject *e, const struct layer *l)
{
    doc_line(&p->doc, 0);
    for (size_t i = 0, first = p->doc.lines.len; i < l->weight_count && page_has_room(p, first); i++) {
        const struct node *const n = l->weights[i];
        label_once(p, "weights", first);
        write_node(p, e, n, NULL);
        page_type(p, item_type((struct item){n, n->is_variable || !n->output_count ? NULL : n->outputs}));
    }
    if (!l->output)
        return;
    if (l->output->node->op) {
        doc_label(&p->doc, VALUE_COLUMN, "op");
        write_node(p, e, l->output->node, NULL);
        doc_printf(&p->doc, FAINT, "  %s", l->output->node->op->text);
        if (l->op_count > 1)
            doc_printf(&p->doc, FAINT, ", of %s", human_plural(l->op_count, "op").text);
    }
    doc_label(&p->doc, VALUE_COLUMN, "tensor");
    write_node(p, e, l->output->node, l->output);
    page_type(p, (struct handle){l->output->dtype, l->shape});
}

static void write_members(struct page *p, const struct subject *e, struct bytes prefix)
{
    struct buffer kind = {0};
    doc_heading(&p->doc, "Layers");
    for (size_t i = e->first, first = p->doc.lines.len; i < e->end && page_has_room(p, first); i++) {
        buffer_truncate(&kind, 0);
        layer_describe(&kind, &e->layers->each.at[i]);
        doc_line(&p->doc, 0);
        write_layer(p, &(struct subject){.prefix = prefix}, &e->layers->each.at[i]);
        doc_tab(&p->doc, 2 * VALUE_COLUMN);
        doc_text(&p->doc, FAINT, buffer_bytes(&kind));
    }
    buffer_free(&kind);
}

void page_write_layer(struct page *p, const struct layers *layers, const struct layer *layer,
                      const struct layer_block *block)
{
    const uint32_t first = (uint32_t)(layer - layers->each.at);
    const struct subject e = {layers, layers_shared_prefix(layers), first, block ? block->end : first + 1};
    struct buffer kind = {0};
    if (block)
        buffer_puts(&kind, human_plural(e.end - e.first, "layer").text);
    else
        layer_describe(&kind, layer);
    doc_line(&p->doc, 0);
    doc_text(&p->doc, ACCENT, buffer_bytes(&kind));
    buffer_free(&kind);
    if (!block && (layer->is_input || layer->is_output))
        doc_printf(&p->doc, WARNING, "  an %s of the model", layer->is_output ? "output" : "input");
    write_sources(p, &e);
    write_takers(p, &e);
    write_cost(p, &e, MEASURE_PARAMETERS, "params");
    write_cost(p, &e, MEASURE_MULTIPLY_ADDS, "MACs");
    if (block)
        write_members(p, &e, layer_block_prefix(layers, block));
    else
        write_parts(p, &e, layer);
}
