/* --nodes: a row for each op and each tensor. */
#include "report/graph/graphs.h"

#include <math.h>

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
    rows_start(&rows, r->request->format, "kind name op dtype shape variable function run");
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
