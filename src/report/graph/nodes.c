/* --nodes: a row for each op and each tensor. */
#include "report/graph/attr_writer.h"
#include "report/graph/graphs.h"
#include "report/graph/quantization_field.h"
#include "report/json.h"

#include <math.h>

enum { INPUT_COLUMNS = 79 };

/* In a table, an input in its consumer's scope is named relative to that scope. */
static struct bytes relative_to(struct bytes name, const struct name *consumer)
{
    const char *const slash = strrchr(consumer->text, '/');
    const size_t len = slash ? (size_t)(slash - consumer->text) : 0;
    return len && name.len > len && memcmp(name.data, consumer->text, len + 1) == 0 ? bytes_from(name, len) : name;
}

/* Tensors by their names in this list, and control inputs as ^op. */
static void write_inputs(struct rows *rows, const struct node *n)
{
    const bool is_table = rows->format == FORMAT_TABLE;
    struct buffer list = {0};
    struct buffer name = {0};
    buffer_repeat(&list, "[", !is_table);
    for (uint32_t i = 0; i < n->input_count; i++) {
        const struct edge *const e = &n->inputs[i];
        buffer_truncate(&name, 0);
        if (e->tensor || (e->from && e->is_control)) {
            buffer_repeat(&name, "^", e->is_control);
            item_name(&name, (struct item){e->from, e->tensor});
        } else {
            buffer_add(&name, e->written);
        }
        buffer_repeat(&list, is_table ? " " : ",", i > 0);
        if (is_table) {
            const struct bytes rest = relative_to(buffer_bytes(&name), n->name);
            buffer_repeat(&list, ".", rest.len < name.len);
            buffer_add(&list, rest);
        } else {
            json_quote(&list, buffer_bytes(&name));
        }
    }
    buffer_repeat(&list, "]", !is_table);
    if (is_table)
        row_brief(rows, buffer_bytes(&list), INPUT_COLUMNS);
    else
        row_json(rows, buffer_bytes(&list));
    buffer_free(&list);
    buffer_free(&name);
}

static void write_item(struct rows *rows, struct item item, const struct name *run, struct buffer *scratch)
{
    const struct handle type = item_type(item);
    buffer_truncate(scratch, 0);
    item_name(scratch, item);
    row_word(rows, item.tensor ? "tensor" : "op");
    row_text(rows, buffer_bytes(scratch));
    row_name(rows, item.node->op);
    row_word(rows, dtype_name(type.dtype));
    row_shape(rows, type.shape);
    row_bool(rows, !item.tensor && item.node->is_variable);
    row_name(rows, item.node->body->name);
    row_name(rows, run);
    if (item.tensor || !item.node->def) {
        row_null(rows);
        row_null(rows);
    } else {
        write_inputs(rows, item.node);
        row_attrs(rows, item.node->def->attrs);
    }
    row_quantization(rows, tensor_quantization(item.tensor));
}

enum exit_status report_nodes(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    struct graph_cursor c = {0};
    struct buffer scratch = {0};
    struct buffer absence = {0};
    bool has_near_miss = false;
    buffer_puts(&absence, "no op or tensor matches the search");
    rows_start(&rows, r->request->format, "kind name op dtype shape variable function run inputs attrs");
    rows_add_quantization(&rows, &r->model);
    while (report_next_graph(r, &c)) {
        struct node_search search = {.body = c.graph->bodies, .end = c.graph->bodies + c.graph->body_count};
        node_search_continue(&search, r->request->search, INFINITY);
        VEC_EACH (i, &search.hits)
            write_item(&rows, search.hits.at[i], c.source->run, &scratch);
        if (search.near_miss.node && !has_near_miss) {
            buffer_puts(&absence, "; ");
            near_miss_explain(&absence, search.near_miss);
            has_near_miss = true;
        }
        VEC_FREE(&search.hits);
    }
    buffer_free(&scratch);
    const enum exit_status status = report_conclude_graphs(r, &c, rows_finish(&rows), buffer_text(&absence));
    buffer_free(&absence);
    return status;
}
