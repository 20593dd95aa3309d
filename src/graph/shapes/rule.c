#include "graph/shapes/rule.h"

#include "data/op_index.h"
#include "graph/shapes/onnx_rules.h"

#include <pthread.h>

static const struct {
    enum dialect dialect;
    const struct rule *rows;
} tables[] = {
    {DIALECT_TENSORFLOW, tf_array_rules}, {DIALECT_TENSORFLOW, tf_math_rules}, {DIALECT_TENSORFLOW, tf_network_rules},
    {DIALECT_TENSORFLOW, tf_data_rules},  {DIALECT_TENSORFLOW, tf_list_rules}, {DIALECT_TENSORFLOW, tf_flow_rules},
    {DIALECT_ONNX, onnx_array_rules},     {DIALECT_ONNX, onnx_math_rules},     {DIALECT_ONNX, onnx_network_rules},
    {DIALECT_ONNX, onnx_flow_rules},
};

static struct map rules[DIALECTS];

static void index_rules(void)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct rule *row = tables[i].rows; row->ops; row++)
            op_index_add(&rules[tables[i].dialect], row->ops, row);
}

static const struct rule *row_for(const struct graph *g, const struct node *n)
{
    static const struct rule constant = {.like = "Const"};
    static const struct rule call = {.like = "PartitionedCall"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_rules);
    if (graph_dialect(g)->borrows_rules && node_constant(n))
        return &constant;
    if (graph_dialect(g)->borrows_rules && node_has(n, OP_CALLS))
        return &call;
    return n->op ? map_get(&rules[g->def.dialect], map_key(n->op)) : NULL;
}

const struct rule *rule_for(const struct graph *g, const struct node *n)
{
    const struct rule *const row = row_for(g, n);
    return row && !row->apply ? map_get(&rules[DIALECT_TENSORFLOW], map_key(name_of(row->like))) : row;
}

const struct name *rule_folding_op(const struct graph *g, const struct node *n)
{
    if (!graph_dialect(g)->borrows_rules)
        return n->op;
    const struct rule *const row = row_for(g, n);
    return row && row->like ? name_of(row->like) : NULL;
}

void by_passing_on(const struct step *s)
{
    for (size_t i = 0; i < s->node->output_count && (!i || s->rule->number); i++)
        s->outputs[i] = *in_fact(s, 0);
}

const struct fact *in_fact(const struct step *s, size_t slot)
{
    static const struct fact nothing;
    return slot < s->input_count ? &s->inputs[slot] : &nothing;
}

struct dims in_dims(const struct step *s, size_t slot)
{
    return dims_of(in_fact(s, slot)->shape);
}

/* How many elements an input has; negative if that is not known. */
static int64_t in_count(const struct step *s, size_t slot)
{
    return dims_product(in_dims(s, slot));
}

struct dims in_sizes(const struct step *s, size_t slot)
{
    struct dims d = dims_unknown(in_count(s, slot));
    for (int i = 0; i < d.rank; i++)
        d.at[i] = array_size(in_fact(s, slot)->value, (size_t)i);
    return d;
}

struct integers in_integers(const struct step *s, size_t slot)
{
    struct integers list = array_integers(in_fact(s, slot)->value);
    const int64_t count = in_count(s, slot);
    if (list.has_count || count < 0 || count > (int64_t)COUNT_OF(list.at))
        return list;
    return (struct integers){.has_count = true, .count = (int)count, .unknown = (uint32_t)((UINT64_C(1) << count) - 1)};
}

bool in_integer(const struct step *s, size_t slot, int64_t *out)
{
    const struct array *const value = in_fact(s, slot)->value;
    return value && value->count == 1 && array_integer(value, 0, out);
}

int64_t in_size(const struct step *s, size_t slot)
{
    const struct array *const value = in_fact(s, slot)->value;
    return value && value->count == 1 ? array_size(value, 0) : SIZE_UNKNOWN;
}

int64_t in_range_length(const struct step *s)
{
    int64_t begin;
    int64_t end;
    int64_t stride;
    if (!in_integer(s, 0, &begin) || !in_integer(s, 2, &stride))
        return SIZE_UNKNOWN;
    if (in_integer(s, 1, &end))
        return steps_between(begin, end, stride);
    return !begin && stride == 1 ? in_size(s, 1) : SIZE_UNKNOWN;
}

void give(const struct step *s, size_t index, struct dims d)
{
    if (index < s->node->output_count)
        s->outputs[index].shape = dims_keep(d, s->arena);
}

void give_rest(const struct step *s, size_t first, struct dims d)
{
    give(s, first, d);
    for (size_t i = first + 1; i < s->node->output_count; i++)
        s->outputs[i].shape = s->outputs[first].shape;
}

int64_t attr_integer(const struct node *n, const char *key, int64_t otherwise)
{
    const struct attr *const attr = node_def_attr(n->def, key);
    return attr && attr->count && (attr->kind == ATTR_INT || attr->kind == ATTR_BOOL) ? attr->items->integer
                                                                                      : otherwise;
}

struct integers attr_integers(const struct node *n, const char *key)
{
    const struct attr *const attr = node_def_attr(n->def, key);
    struct integers list = {0};
    list.has_count = !attr || !attr->count || (attr->kind == ATTR_INT && attr->count <= COUNT_OF(list.at));
    for (; attr && list.has_count && list.count < (int)attr->count; list.count++)
        list.at[list.count] = attr->items[list.count].integer;
    return list;
}

struct bytes attr_string(const struct node *n, const char *key)
{
    const union attr_item *const item = node_item(n, key, ATTR_STRING, 0);
    return item ? item->text : bytes_of("");
}

struct dims attr_dims(const struct node *n, const char *key, size_t index)
{
    const union attr_item *const item = node_item(n, key, ATTR_SHAPE, index);
    return item ? dims_of(item->shape) : NO_DIMS;
}

size_t attr_length(const struct node *n, const char *key)
{
    const struct attr *const attr = node_def_attr(n->def, key);
    return attr ? attr->count : 0;
}
