#include "load/fetch/value_lookup.h"

#include "load/fetch/checkpoint.h"

static bool hold_the_same(const struct weights_entry *a, const struct weights_entry *b)
{
    return a->has_checksum && b->has_checksum && a->checksum == b->checksum && a->dtype == b->dtype &&
           shape_equal(a->shape, b->shape);
}

/* A Keras 3 export saves each weight twice, which leaves no doubt of its value. */
static const struct weights_entry *only_named(const struct weights *w, struct bytes name)
{
    const struct weights_entry *const first = weights_next_named(w, name, NULL);
    for (const struct weights_entry *e = first; e; e = weights_next_named(w, name, e))
        if (e != first && !hold_the_same(first, e))
            return NULL;
    return first;
}

/* A variable, or the whole of a partitioned one. */
struct wanted {
    const struct node *variable; /* or its first part */
    struct bytes name;
    struct handle type;
    bool is_partitioned;
};

static struct wanted whole_of(const struct node *concatenation, const struct node *first, struct arena *arena)
{
    const struct shape part = first->variable.shape;
    int64_t *const sizes = ARENA_NEW(arena, int64_t, part.rank);
    for (uint32_t i = 0; i < part.rank; i++)
        sizes[i] = -1;
    const struct shape stated = concatenation->outputs[0].shape;
    return (struct wanted){
        first,
        bytes_at(first->name->text, first->name->len - strlen(FIRST_PARTITION)),
        {first->variable.dtype, shape_better(stated, (struct shape){sizes, part.rank, part.has_rank})},
        true};
}

/* By the graph's restore op if it has one, since names can mislead. */
static const struct weights_entry *entry_for(const struct weights *w, const struct graph *g,
                                             const struct wanted *wanted, struct bytes *slice)
{
    struct saved_as saved;
    const bool is_saved =
        variable_saved_as(g, wanted->variable, &saved) && (!wanted->is_partitioned || saved.slice.len);
    const struct weights_entry *const restored = is_saved ? weights_find(w, saved.key) : NULL;
    *slice = restored && !wanted->is_partitioned ? saved.slice : bytes_of("");
    return restored ? restored : only_named(w, wanted->name);
}

static bool can_be(struct handle declared, const struct tensor *t)
{
    bool same = !declared.shape.has_rank || declared.shape.rank == t->shape.rank;
    for (uint32_t i = 0; same && i < declared.shape.rank; i++)
        same = declared.shape.sizes[i] < 0 || declared.shape.sizes[i] == t->shape.sizes[i];
    return same && (!declared.dtype || dtype_base(declared.dtype) == t->dtype);
}

static void refuse_mismatch(struct value *v, struct handle declared)
{
    struct buffer found = {0};
    shape_format(&found, v->tensor.shape, "?");
    error_set(&v->obstacle, "%s holds %s as %s %s, so it is not this graph's checkpoint", v->file, v->entry->key.data,
              dtype_name(v->tensor.dtype), buffer_text(&found));
    buffer_free(&found);
    v->source = VALUE_NONE;
    v->tensor = (struct tensor){dtype_base(declared.dtype), declared.shape};
}

bool value_open_checkpoint(struct value *v, const struct value_query *q)
{
    if (q->host)
        return FAIL(&v->obstacle, "It is a variable, and checkpoints are read only by a tftop that runs on %s.",
                    q->host->text);
    char *index = checkpoint_locate(q->file->text, &v->warning);
    index = index || !q->elsewhere ? index : checkpoint_locate(q->elsewhere->text, &v->warning);
    if (!index)
        return FAIL(&v->obstacle, "It is a variable, and there is no checkpoint beside %s.", q->file->text);
    struct error err;
    const bool usable = checkpoint_open(&v->checkpoint, index, &err);
    if (err.text[0])
        *(usable ? &v->warning : &v->obstacle) = err;
    free(index);
    return usable;
}

static void take_variable(struct value *v, const struct value_query *q, struct wanted wanted)
{
    v->tensor = (struct tensor){dtype_base(wanted.type.dtype), wanted.type.shape};
    if (!value_open_checkpoint(v, q))
        return;
    struct bytes slice;
    const struct weights_entry *const e = entry_for(&v->checkpoint, q->graph, &wanted, &slice);
    if (e)
        value_take_entry(v, &v->checkpoint, e, slice);
    else if (weights_next_named(&v->checkpoint, wanted.name, NULL))
        error_set(&v->obstacle, "%s holds several variables of this name; ask for one by its key.",
                  v->checkpoint.prefix);
    else
        error_set(&v->obstacle, "It is a variable that %s does not hold.", v->checkpoint.prefix);
    if (v->source == VALUE_CHECKPOINT && !can_be(wanted.type, &v->tensor))
        refuse_mismatch(v, wanted.type);
}

static bool is_passed_variable(const struct node *n)
{
    const bool is_argument = !n->def || node_is(n, "Placeholder") || node_is(n, "_Arg");
    return is_argument && n->outputs->dtype == DTYPE_RESOURCE;
}

void value_find(struct value *v, const struct value_query *q)
{
    const struct node *const n = v->node = q->item.node;
    const struct output *const tensor = item_tensor(q->item);
    v->tensor = tensor ? (struct tensor){tensor->dtype, tensor->shape} : (struct tensor){0};
    v->tensor.quantization = tensor_quantization(tensor);
    item_summaries(q->graph, q->item, &v->summaries);
    if (node_logged(n))
        return;
    if (!tensor) {
        error_set(&v->obstacle,
                  n->signature ? "It is an op with no outputs: %s is run for its effect, and gives no tensor."
                               : "tftop does not know the op %s, and nothing takes an output of it.",
                  n->op->text);
        return;
    }
    const struct node *const origin = tensor_origin(tensor)->node;
    const struct node *const first_part = node_first_partition(origin);
    if (node_constant(origin))
        value_take_constant(v, node_constant(origin), q->file);
    else if (origin->is_variable)
        take_variable(v, q, (struct wanted){origin, name_bytes(origin->name), origin->variable});
    else if (first_part)
        take_variable(v, q, whole_of(origin, first_part, &v->arena));
    else if (is_passed_variable(origin))
        error_set(&v->obstacle, "It comes from a variable that is passed in as %s, and the graph does not say which.",
                  origin->name->text);
    else if (!graph_dialect(q->graph)->lists_needs)
        error_set(&v->obstacle, "It is %s when the model runs, and %s.", tensor->is_input ? "fed" : "computed",
                  ONLY_TENSORFLOW_IS_COMPUTED);
    else
        v->needs = node_needs(n);
}

size_t value_find_variable(struct value *v, const struct graph *g, const struct weights *w, const struct node *variable)
{
    const struct wanted wanted = {variable, name_bytes(variable->name), variable->variable};
    /* As variable_saved_as would decide, for all but partitions and variables that have no saver. */
    const struct weights_entry *e = weights_find(w, wanted.name);
    const bool is_plain = variable->checkpoint_key || !variable->is_saved;
    struct bytes slice = bytes_of("");
    if (!e && variable->checkpoint_key)
        e = weights_find(w, name_bytes(variable->checkpoint_key));
    const bool must_search = !e || !is_plain;
    e = must_search ? entry_for(w, g, &wanted, &slice) : e;
    if (e)
        value_take_entry(v, w, e, slice);
    else
        error_set(&v->obstacle, "%s does not hold it", w->prefix);
    if (v->source == VALUE_CHECKPOINT && !can_be(wanted.type, &v->tensor))
        refuse_mismatch(v, wanted.type);
    return must_search ? (variable->is_saved ? g->node_count : 0) + w->entries.len : 0;
}
