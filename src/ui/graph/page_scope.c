/* The page about a name scope, and the counts of ops that it shares with the overview. */
#include "base/human.h"
#include "base/path.h"
#include "text/quoting.h"
#include "ui/graph/page.h"

static bool is_within(const struct node *n, const struct name *scope)
{
    return !scope || path_is_within(name_bytes(n->name), name_bytes(scope));
}

struct op_count {
    const struct name *op;
    size_t count;
};

static int compare_counts(const void *a, const void *b)
{
    const struct op_count *const x = *(const struct op_count *const *)a;
    const struct op_count *const y = *(const struct op_count *const *)b;
    return x->count != y->count ? ORDER(y->count, x->count) : name_compare(x->op, y->op);
}

static const struct name *search_for(const struct name *op)
{
    struct buffer query = {0};
    buffer_puts(&query, "is=op op=^");
    quote_for_regex(&query, name_bytes(op));
    buffer_putc(&query, '$');
    return name_of_buffer(&query);
}

void page_op_counts(struct page *p, const struct body *start, const struct body *end, const struct name *scope)
{
    struct map by_op = {0};
    VEC(struct op_count *) counts = {0};
    for (const struct body *body = start; body < end; body++) {
        for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
            if (!is_within(n, scope))
                continue;
            struct op_count *count = map_get(&by_op, map_key(n->op));
            if (n->op && !count) {
                count = xcalloc(1, sizeof *count);
                count->op = n->op;
                map_put(&by_op, map_key(n->op), count);
                VEC_PUSH(&counts, count);
            }
            if (count)
                count->count++;
        }
    }
    VEC_SORT(&counts, compare_counts);
    doc_heading(&p->doc, "Ops by count");
    for (size_t i = 0, first = p->doc.lines.len; i < counts.len && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        page_link(p, (struct page_link){.search = search_for(counts.at[i]->op)});
        doc_printf(&p->doc, PLAIN, "%7s %s", human_grouped(counts.at[i]->count).text, counts.at[i]->op->text);
    }
    VEC_FREE(&counts);
    map_free_values(&by_op);
}

typedef VEC(struct item) item_list;

static void write_items(struct page *p, const char *heading, item_list *items)
{
    if (items->len)
        doc_heading(&p->doc, "%s", heading);
    for (size_t i = 0, first = p->doc.lines.len; i < items->len && page_has_room(p, first); i++) {
        doc_line(&p->doc, 0);
        page_item(p, items->at[i], 0);
        if (!items->at[i].tensor)
            page_type(p, item_type(items->at[i]));
    }
    VEC_FREE(items);
}

static void add_once(item_list *items, struct map *seen, const struct output *tensor)
{
    if (!tensor || map_get(seen, map_key(tensor)))
        return;
    map_put_const(seen, map_key(tensor), tensor);
    VEC_PUSH(items, (struct item){tensor->node, tensor});
}

/* Savers and gradients touch nearly every tensor, so edges to and from plumbing of another kind are left out. */
static bool crosses(const struct node *inside, const struct node *other, const struct name *scope)
{
    return !other || (!is_within(other, scope) && (!other->plumbing || other->plumbing == inside->plumbing));
}

void page_write_scope(struct page *p, const struct body *body, const struct name *scope)
{
    item_list inputs = {0};
    item_list outputs = {0};
    item_list weights = {0};
    struct map seen = {0};
    uint64_t ops = 0;
    uint64_t parameters = 0;
    for (const struct node *n = body->nodes; n < body->nodes + body->node_count; n++) {
        if (!is_within(n, scope))
            continue;
        ops++;
        parameters += n->parameters;
        if (n->parameters)
            VEC_PUSH(&weights, (struct item){n, n->is_variable ? NULL : n->outputs});
        for (size_t i = 0; i < n->input_count; i++)
            if (crosses(n, n->inputs[i].from, scope))
                add_once(&inputs, &seen, n->inputs[i].tensor);
        for (size_t i = 0; i < n->consumer_count; i++)
            if (crosses(n, n->consumers[i]->to, scope))
                add_once(&outputs, &seen, n->consumers[i]->tensor);
        for (size_t i = 0; i < n->output_count; i++)
            if (n->outputs[i].is_output)
                add_once(&outputs, &seen, &n->outputs[i]);
    }
    map_free(&seen);
    doc_line(&p->doc, 0);
    doc_puts(&p->doc, PLAIN, human_plural(ops, "op").text);
    if (parameters)
        doc_printf(&p->doc, PLAIN, ", %s", human_plural(parameters, "parameter").text);
    write_items(p, "Takes", &inputs);
    write_items(p, "Gives", &outputs);
    write_items(p, "Weights", &weights);
    page_op_counts(p, body, body + 1, scope);
}
