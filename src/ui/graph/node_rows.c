#include "ui/graph/node_rows.h"

#include "base/human.h"
#include "graph/attr_text.h"
#include "ui/widget/tree.h"

enum { LABEL_WIDTH = 7, OPS_WIDTH = 11, PARAMETERS_WIDTH = 14, COLOUR_VARIABLE = 169, COLOUR_TENSOR = 36 };

const char *item_label(struct item item)
{
    if (item.tensor)
        return item.node->def ? "tensor" : "arg";
    return item.node->is_variable ? "var" : "op";
}

struct style item_style(struct item item)
{
    return (struct style){.fg = item.tensor ? COLOUR_TENSOR : item.node->is_variable ? COLOUR_VARIABLE : COLOUR_ACCENT};
}

static void write_kind(struct area *row, struct item item)
{
    struct buffer text = {0};
    buffer_putc(&text, ' ');
    if (item.tensor || item.node->is_variable)
        type_describe(&text, item_type(item), "?");
    else
        buffer_add(&text, name_bytes(item.node->op));
    pen_right(row, MIN(text_width(buffer_bytes(&text)), row->width / 2), item_style(item), buffer_text(&text));
    buffer_free(&text);
}

static void write_name(struct area *row, struct style style, struct bytes name, const struct node_query *query)
{
    struct span match;
    pen_name(row, style, name, node_query_find(query, name, &match) ? &match : NULL);
}

void node_row_draw(struct area row, struct item item, const struct node_query *query, bool with_function)
{
    const struct name *const function = item.node->body->name;
    struct area label = area_take_left(&row, LABEL_WIDTH);
    struct buffer name = {0};
    item_name(&name, item);
    pen_puts(&label, item_style(item), item_label(item));
    write_kind(&row, item);
    write_name(&row, PLAIN, buffer_bytes(&name), query);
    if (item.tensor && (item.tensor->is_input || item.tensor->is_output))
        pen_puts(&row, WARNING, item.tensor->is_input ? " input" : " output");
    if (function && with_function && row.width > LABEL_WIDTH) {
        const struct bytes full = name_bytes(function);
        pen_puts(&row, FAINT, " in ");
        pen_name(&row, FAINT, bytes_from(full, bytes_starts(full, "__inference_") ? strlen("__inference_") : 0), NULL);
    }
    buffer_free(&name);
}

void scope_tree_fill(struct scope_tree *t, const struct node_search *search, const struct body *body, bool searched)
{
    uint64_t parameters = 0;
    t->nodes.len = t->names.len = t->parameters.len = 0;
    VEC_PUSH(&t->parameters, 0);
    VEC_EACH (i, &search->hits) {
        const struct node *const n = search->hits.at[i].node;
        if (n->body != body || (t->nodes.len && VEC_LAST(&t->nodes) == n))
            continue;
        parameters += n->parameters;
        VEC_PUSH(&t->nodes, n);
        VEC_PUSH(&t->names, n->name);
        VEC_PUSH(&t->parameters, parameters);
    }
    t->searched.open_by_default = true;
    t->outline = searched ? &t->searched : &t->whole;
    scope_tree_fold(t);
}

void scope_tree_fold(struct scope_tree *t)
{
    outline_build(t->outline, t->names.at, t->names.len);
}

void scope_row_draw(struct area row, const struct scope_tree *t, size_t index, const struct node_query *query)
{
    const struct outline_row *const r = &t->outline->rows.at[index];
    const struct node *const n = t->nodes.at[r->first];
    const struct item item = {n, n->def ? NULL : n->outputs};
    const uint64_t parameters = t->parameters.at[r->end] - t->parameters.at[r->first];
    char *const amount = xformat("%s params", human_count_among(parameters, VEC_LAST(&t->parameters)).text);
    struct area label = area_take_left(&row, LABEL_WIDTH);
    pen_puts(&label, r->is_item ? item_style(item) : FAINT, r->is_item ? item_label(item) : "scope");
    pen_right(&row, VEC_LAST(&t->parameters) ? PARAMETERS_WIDTH : 1, PLAIN, parameters ? amount : "");
    if (r->is_folder)
        pen_right(&row, OPS_WIDTH, FAINT, human_plural(r->end - r->first, "op").text);
    else
        write_kind(&row, item);
    tree_draw_branch(&row, r);
    area_take_left(&row, r->is_folder ? 0 : 2);
    write_name(&row, PLAIN, outline_label(r), query);
    free(amount);
}
