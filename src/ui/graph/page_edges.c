/* What feeds a node and what it feeds, as trees that open a level at a time. */
#include "base/hash.h"
#include "base/limits.h"
#include "ui/graph/page.h"

struct branch {
    const struct branch *parent;
    const struct node *node;
    uint64_t key; /* of the path from the root, since a node can be reached by several */
    int indent;
};

/* From names, which stay the same when the graph is read again. */
static uint64_t key_of(const struct branch *parent, const struct edge *e)
{
    return hash_mix(hash_mix(parent->key, map_key(e->to ? e->to->name : NULL)), e->slot) | 1;
}

static bool is_cycle(const struct branch *b)
{
    for (const struct branch *above = b->parent; above; above = above->parent)
        if (above->node == b->node)
            return true;
    return false;
}

static void write_branches(struct page *p, const struct branch *parent, bool upstream, const struct output *only);

static void write_edge(struct page *p, const struct branch *parent, const struct edge *e, bool upstream)
{
    const struct node *const n = upstream ? e->from : e->to;
    const struct branch b = {parent, n, key_of(parent, e), parent->indent + 2};
    doc_line(&p->doc, parent->indent);
    if (!n) {
        if (upstream && !e->written.len)
            doc_puts(&p->doc, FAINT, "  not given");
        else if (upstream)
            doc_printf(&p->doc, WARNING, "  %s  not in the graph", (const char *)e->written.data);
        else
            doc_printf(&p->doc, FAINT, "  returned as %s", e->from->body->def->signature.outputs[e->slot].name->text);
        return;
    }
    const bool cycle = is_cycle(&b);
    const bool can_open = (upstream ? n->input_count : n->consumer_count) && !cycle && b.indent < LIMIT_NESTING;
    const bool is_open = can_open && map_get(&p->open_branches, b.key);
    doc_puts(&p->doc, FAINT, is_open ? "▾" : can_open ? "▸" : " ");
    doc_tab(&p->doc, b.indent);
    page_item(p,
              (struct item){n, upstream && e->tensor ? e->tensor
                               : n->def              ? NULL
                                                     : n->outputs},
              can_open ? b.key : 0);
    if (e->is_control)
        doc_puts(&p->doc, FAINT, "  control");
    else if (upstream && !e->tensor)
        doc_printf(&p->doc, WARNING, "  as %s", (const char *)e->written.data);
    if (cycle)
        doc_puts(&p->doc, WARNING, "  ↺ cycle");
    if (is_open)
        write_branches(p, &b, upstream, NULL);
}

static void write_branches(struct page *p, const struct branch *parent, bool upstream, const struct output *only)
{
    const struct node *const n = parent->node;
    for (size_t i = 0, first = p->doc.lines.len;
         i < (upstream ? n->input_count : n->consumer_count) && page_has_room(p, first); i++) {
        const struct edge *const e = upstream ? &n->inputs[i] : n->consumers[i];
        if (upstream || parent->parent || e->tensor == only)
            write_edge(p, parent, e, upstream);
    }
}

void page_write_feeders(struct page *p, const struct node *n)
{
    write_branches(p, &(struct branch){.node = n, .key = 1}, true, NULL);
}

void page_write_consumers(struct page *p, const struct node *n, const struct output *tensor, int indent)
{
    write_branches(p, &(struct branch){.node = n, .key = 2, .indent = indent}, false, tensor);
}
