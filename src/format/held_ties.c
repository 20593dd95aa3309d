#include "format/held_ties.h"

#include "format/held_weights.h"
#include "format/weights.h"

enum { SAMPLED = 8, MOST_TABLES = 8, MOST_READ = 16 };

/* NULL unless it is a matrix of parameters. */
static const struct tensor *matrix_in(const struct node_def *n)
{
    const struct tensor *const t = n->holds_parameters ? node_def_constant(n) : NULL;
    return t && !t->fault && t->shape.rank == 2 && MIN(t->shape.sizes[0], t->shape.sizes[1]) >= 2 &&
                   dtype_info(t->dtype)->size
               ? t
               : NULL;
}

/* The elements are `stride` apart, and the last is the tensor's last. */
static bool sample(const struct tensor *t, const char *path, uint64_t stride, size_t count, uint8_t *out)
{
    struct error ignored;
    struct weights_reader *const r = held_tensor_open(t, path, &ignored);
    bool read = r != NULL;
    for (size_t i = 0; read && i < count; i++)
        read = tensor_read(&r->tensor, t->count - 1 - i * stride, 1, out + i * dtype_info(t->dtype)->size, &ignored);
    weights_close(r);
    return read;
}

static bool last_row_is_last_column(const struct tensor *table, const struct tensor *head, const char *path)
{
    uint8_t row[SAMPLED * LARGEST_ELEMENT], column[SAMPLED * LARGEST_ELEMENT];
    const size_t count = MIN((size_t)table->shape.sizes[1], SAMPLED);
    const size_t size = dtype_info(table->dtype)->size;
    return sample(table, path, 1, count, row) && sample(head, path, (uint64_t)head->shape.sizes[1], count, column) &&
           memcmp(row, column, count * size) == 0 && memcmp(row, row + size, (count - 1) * size) != 0;
}

void held_find_ties(struct graph_def *g, const char *graph_path)
{
    size_t tables = 0, read = 0;
    for (size_t i = 0; i < g->nodes.len && tables < MOST_TABLES; i++) {
        const struct node_def *const n = &g->nodes.at[i];
        const bool looks_up = name_is(n->op, "Gather") && n->input_count && n->inputs->node < g->nodes.len;
        const struct tensor *const table = looks_up ? matrix_in(&g->nodes.at[n->inputs->node]) : NULL;
        tables += table != NULL;
        for (size_t j = 0; table && j < g->nodes.len && read < MOST_READ; j++) {
            const struct tensor *const head = matrix_in(&g->nodes.at[j]);
            if (!head || head == table || head->dtype != table->dtype ||
                head->shape.sizes[0] != table->shape.sizes[1] || head->shape.sizes[1] != table->shape.sizes[0] ||
                head->shape.sizes[0] == head->shape.sizes[1])
                continue;
            read++;
            g->nodes.at[j].holds_parameters = !last_row_is_last_column(table, head, graph_path);
        }
    }
}
