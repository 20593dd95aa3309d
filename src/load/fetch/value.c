#include "load/fetch/value.h"

#include "base/human.h"
#include "format/proto/tensor_proto.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/entry_reader.h"

enum { MOST_FEEDS_NAMED = 12 };

void value_give_up(struct value *v, const struct error *why)
{
    v->source = VALUE_NONE;
    v->obstacle = *why;
}

static bool fetch_from_graph_file(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const struct value *const v = context;
    const size_t size = dtype_info(v->tensor.dtype)->size;
    const struct bytes bytes = source_read(v->graph_file, v->content_offset + first * size, count * size);
    const char *const cause = v->graph_file->error.text;
    if (bytes.len != count * size)
        return FAIL(err, "%s: %s", v->file, cause[0] ? cause : "the file has been cut short since it was opened");
    memcpy(out, bytes.data, bytes.len);
    return true;
}

/* Raw elements stay in the file, however many they are. Only a list of them has to be decoded whole. */
static bool reach_into_file(struct value *v)
{
    v->graph_file = xmalloc(sizeof *v->graph_file);
    if (!source_open(v->graph_file, v->file))
        return FAIL(&v->obstacle, "%s", v->graph_file->error.text);
    if (!tensor_find_content(&v->tensor, v->graph_file, &v->content_offset))
        return tensor_complete(&v->tensor, v->graph_file, &v->arena, &v->obstacle);
    v->tensor.stored = v->tensor.count;
    v->tensor.fetch = fetch_from_graph_file;
    v->tensor.context = v;
    return true;
}

static void take_constant(struct value *v, const struct tensor *constant, const struct name *file)
{
    v->tensor = *constant;
    v->file = file->text;
    if (constant->left_in_file.len && !reach_into_file(v))
        error_prefix(&v->obstacle, "%s: ", v->file);
    else if (v->tensor.fault)
        error_set(&v->obstacle, "%s: %s", v->file, v->tensor.fault);
    else
        v->source = VALUE_CONST;
}

static void take_entry(struct value *v, const struct weights *w, const struct weights_entry *e, struct bytes slice)
{
    v->file = w->prefix;
    v->entry = e;
    v->slice = slice;
    v->stored = weights_open(w, e, slice, &v->obstacle);
    if (v->stored) {
        v->tensor = v->stored->tensor;
        v->source = VALUE_CHECKPOINT;
    }
}

void value_find_in_checkpoint(struct value *v, const struct weights *w, const struct weights_entry *e)
{
    v->tensor = (struct tensor){e->dtype, e->shape};
    take_entry(v, w, e, bytes_of(""));
}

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

/* By the graph's restore op if it has one, since names can mislead. */
static const struct weights_entry *entry_for(const struct weights *w, const struct graph *g,
                                             const struct node *variable, struct bytes *slice)
{
    struct saved_as saved;
    const struct weights_entry *const restored =
        variable_saved_as(g, variable, &saved) ? weights_find(w, saved.key) : NULL;
    *slice = restored ? saved.slice : bytes_of("");
    return restored ? restored : only_named(w, name_bytes(variable->name));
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

static bool open_checkpoint_for(struct value *v, const struct value_query *q)
{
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

static void take_variable(struct value *v, const struct value_query *q, const struct node *variable)
{
    v->tensor = (struct tensor){dtype_base(variable->variable.dtype), variable->variable.shape};
    if (!open_checkpoint_for(v, q))
        return;
    struct bytes slice;
    const struct weights_entry *const e = entry_for(&v->checkpoint, q->graph, variable, &slice);
    if (e)
        take_entry(v, &v->checkpoint, e, slice);
    else if (weights_next_named(&v->checkpoint, name_bytes(variable->name), NULL))
        error_set(&v->obstacle, "%s holds several variables of this name; ask for one by its key.",
                  v->checkpoint.prefix);
    else
        error_set(&v->obstacle, "It is a variable that %s does not hold.", v->checkpoint.prefix);
    if (v->source == VALUE_CHECKPOINT && !can_be(variable->variable, &v->tensor))
        refuse_mismatch(v, variable->variable);
}

static bool is_passed_variable(const struct node *n)
{
    const bool is_argument = !n->def || node_is(n, "Placeholder") || node_is(n, "_Arg");
    return is_argument && n->outputs->dtype == DTYPE_RESOURCE;
}

void value_find(struct value *v, const struct value_query *q)
{
    const struct node *const n = v->node = q->item.node;
    const struct output *const tensor = q->item.tensor ? q->item.tensor : n->output_count ? n->outputs : NULL;
    if (!tensor) {
        error_set(&v->obstacle,
                  n->signature ? "It is an op with no outputs: %s is run for its effect, and gives no tensor."
                               : "tftop does not know the op %s, and nothing takes an output of it.",
                  n->op->text);
        return;
    }
    const struct node *const origin = tensor_origin(tensor)->node;
    v->tensor = (struct tensor){tensor->dtype, tensor->shape};
    graph_summaries(q->graph, tensor, &v->summaries);
    if (node_constant(origin))
        take_constant(v, node_constant(origin), q->file);
    else if (origin->is_variable)
        take_variable(v, q, origin);
    else if (is_passed_variable(origin))
        error_set(&v->obstacle, "It comes from a variable that is passed in as %s, and the graph does not say which.",
                  origin->name->text);
    else
        v->needs = node_needs(n);
}

static struct tensor scalar_tensor(struct number n, struct arena *arena)
{
    const float single = (float)number_real(n);
    const struct bytes bytes = n.type == NUMBER_F32 ? bytes_at(&single, sizeof single) : bytes_at(&n.natural, 8);
    const char *const types[] = {
        [NUMBER_F32] = "float32", [NUMBER_F64] = "float64", [NUMBER_I64] = "int64", [NUMBER_U64] = "uint64"};
    return (struct tensor){dtype_from_name(types[n.type]), SCALAR_SHAPE, 1, 1, arena_copy(arena, bytes).data};
}

static bool read_last_entry(struct value *v, const struct series *s, struct tensor *out)
{
    const struct entry_ref ref = series_entry(s, series_count(s) - 1);
    struct entry_reader reader = {0};
    struct logged_value logged = {0};
    const bool read = entry_read_value(&reader, &ref, &v->arena, &logged, &v->obstacle);
    entry_reader_close(&reader);
    *out = logged.tensor;
    if (read && (out->fault || !out->dtype))
        return FAIL(&v->obstacle, "%s: %s", ref.path->text, out->fault ? out->fault : "what is logged is no tensor");
    return read;
}

void value_take_logged(struct value *v, const struct series *s)
{
    struct tensor logged;
    if (s->kind == KIND_SCALAR)
        logged = scalar_tensor(series_last(s).value, &v->arena);
    else if (!read_last_entry(v, s, &logged))
        return;
    if (v->obstacle.text[0])
        v->warning = v->obstacle;
    v->tensor = logged;
    v->source = VALUE_LOGGED;
    v->entry = NULL;
    v->file = VEC_LAST(&s->all).block->file->path->text;
}

void value_verify(struct value *v, const atomic_bool *cancelled)
{
    struct error err;
    if (v->source == VALUE_CHECKPOINT && !weights_verify(v->stored, cancelled, &err))
        value_give_up(v, &err);
}

void value_free(struct value *v)
{
    weights_close(v->stored);
    weights_free(&v->checkpoint);
    if (v->graph_file)
        source_close(v->graph_file);
    free(v->graph_file);
    VEC_FREE(&v->summaries);
    VEC_FREE(&v->needs.feeds);
    arena_free(&v->arena);
}

const char *value_source_name(enum value_source source)
{
    static const char *const names[] = {
        [VALUE_NONE] = "none", [VALUE_CONST] = "const", [VALUE_CHECKPOINT] = "checkpoint", [VALUE_LOGGED] = "logged"};
    return names[source];
}

static void explain_needs(struct buffer *out, const struct value *v)
{
    const size_t count = v->needs.feeds.len;
    if (count == 1 && v->needs.feeds.at[0]->node == v->node) {
        buffer_puts(out, "It is an input, which is fed when the graph runs.");
        return;
    }
    buffer_puts(out, "It is computed only when the graph runs");
    for (size_t i = 0; i < MIN(count, MOST_FEEDS_NAMED); i++) {
        buffer_puts(out, i == 0 ? ", and needs " : i + 1 == count ? " and " : ", ");
        item_name(out, (struct item){v->needs.feeds.at[i]->node, v->needs.feeds.at[i]});
    }
    if (count > MOST_FEEDS_NAMED)
        buffer_printf(out, " and %s more", human_grouped(count - MOST_FEEDS_NAMED).text);
    buffer_puts(out, count ? " to be fed." : ", and needs nothing to be fed.");
    if (v->needs.pipeline)
        buffer_printf(out, " It takes data from the input pipeline at %s.", v->needs.pipeline->name->text);
}

static void explain_logging(struct buffer *out, const struct value *v)
{
    const struct node *const n = v->node;
    const bool is_torch = n->op && (strstr(n->op->text, "::") || node_is(n, "IO Node"));
    const char *const kind = v->tensor.dtype == DTYPE_STRING ? "text" : v->tensor.shape.rank ? "histogram" : "scalar";
    const bool can_be_logged = !v->tensor.dtype || v->tensor.dtype == DTYPE_STRING || dtype_is_real(v->tensor.dtype);
    if (can_be_logged && !v->summaries.len && n->plumbing != PLUMBING_SUMMARY)
        buffer_printf(out, " To log it, pass it to %s%s(\"TAG\", tensor).", is_torch ? "writer.add_" : "tf.summary.",
                      kind);
}

void value_explain(struct buffer *out, const struct value *v)
{
    if (v->obstacle.text[0]) {
        buffer_puts(out, v->obstacle.text);
        return;
    }
    explain_needs(out, v);
    explain_logging(out, v);
}
