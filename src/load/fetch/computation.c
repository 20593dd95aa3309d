#include "load/fetch/computation.h"

#include "graph/compute/array.h"
#include "load/fetch/example_feed.h"
#include "load/fetch/feed.h"
#include "os/machine.h"

/* The context of one evaluation, for the evaluator's callbacks. */
struct background_task {
    struct computation *computation;
    outcome_taker *take; /* may be NULL */
    void *context;
    struct error refusal; /* of the first target that was refused */
    size_t refused;
};

static const struct output *tensor_named(const struct body *body, struct bytes name)
{
    const struct item item = body_find(body, name);
    return item.node && (item.tensor || bytes_equal(name, name_bytes(item.node->name))) ? item_tensor(item) : NULL;
}

const struct output *flat_tensor_named(const struct graph *flat, struct bytes name)
{
    const struct body *const top = flat->bodies;
    const struct output *found = tensor_named(top, name);
    for (size_t i = 0; !found && i < flat->ports.len; i++) {
        const struct port *const port = &flat->ports.at[i];
        found = port->def.key && bytes_equal(name_bytes(port->def.key), name) ? port->item.tensor : NULL;
    }
    for (const struct node *n = top->nodes; !found && n < top->nodes + top->node_count; n++) {
        const bool may_be = name.len >= n->origin->name->len && bytes_starts(name, n->origin->name->text);
        const struct output *const inner = may_be ? tensor_named(n->origin->body, name) : NULL;
        found = inner && inner->node == n->origin && inner->index < n->output_count ? &n->outputs[inner->index] : NULL;
    }
    return found;
}

const struct output *flat_tensor_for(const struct graph *flat, const struct output *tensor)
{
    const struct body *const top = flat->bodies;
    /* Arguments and inner calls are gone from a flat graph. */
    for (int tries = 0; tensor && tries < 2; tries++, tensor = tensor_origin(tensor))
        for (const struct node *n = top->nodes; n < top->nodes + top->node_count; n++)
            if ((n == tensor->node || n->origin == tensor->node) && tensor->index < n->output_count)
                return &n->outputs[tensor->index];
    return NULL;
}

/* A signature's key for an input comes before an op that happens to have that name. */
static const struct output *input_named(const struct graph *flat, struct bytes name)
{
    VEC_EACH (i, &flat->ports) {
        const struct port *const port = &flat->ports.at[i];
        if (port->def.key && !port->def.is_output && port->item.tensor && bytes_equal(name_bytes(port->def.key), name))
            return port->item.tensor;
    }
    return flat_tensor_named(flat, name);
}

static bool can_compute(const struct computation *c, struct error *err)
{
    return graph_dialect(c->flat)->can_be_computed || FAIL(err, ONLY_TENSORFLOW_IS_COMPUTED);
}

static bool is_fed_already(const struct computation *c, const struct output *tensor)
{
    VEC_EACH (i, &c->feeds)
        if (c->feeds.at[i].tensor == tensor)
            return true;
    return false;
}

static bool add_feed(struct computation *c, const struct output *tensor, const char *feed, struct error *err)
{
    struct example_spec spec = example_spec_of(c->flat, tensor, &(size_t){0});
    const struct array *const value = spec.message && example_feed_takes(feed_value(feed))
                                          ? example_feed_read(feed_value(feed), &spec, tensor->shape, &c->arena, err)
                                          : feed_read(feed, fed_type(tensor), &c->arena, err);
    fed_list parsed = {0};
    const bool is_fed = value && (!spec.message || example_feed_parse(value, &spec, &parsed, &c->arena, err));
    for (size_t i = 0; is_fed && i < parsed.len; i++)
        if (!is_fed_already(c, parsed.at[i].tensor))
            VEC_PUSH(&c->feeds, parsed.at[i]);
    if (is_fed)
        VEC_PUSH(&c->feeds, (struct fed){tensor, value});
    VEC_FREE(&parsed);
    VEC_FREE(&spec.features);
    return is_fed;
}

bool computation_feed(struct computation *c, const char *feed, struct error *err)
{
    if (!can_compute(c, err))
        return false;
    const struct bytes name = feed_input(feed);
    const struct output *const tensor = input_named(c->flat, name);
    if (!tensor)
        return FAIL(err, "there is no tensor %.*s to feed; --io lists the inputs", (int)name.len, name.data);
    if (is_fed_already(c, tensor))
        return FAIL(err, "%.*s is fed twice", (int)name.len, name.data);
    if (add_feed(c, tensor, feed, err))
        return true;
    error_prefix(err, "the feed for %.*s: ", (int)name.len, name.data);
    return false;
}

/* Spaces within brackets or quotes are JSON's, or those of pasted bytes. */
static size_t feed_length(const char *line)
{
    size_t len = 0;
    char quote = 0;
    for (int64_t depth = 0; line[len] && (line[len] != ' ' || depth > 0 || quote); len++) {
        depth += quote ? 0 : (line[len] == '[' || line[len] == '{') - (line[len] == ']' || line[len] == '}');
        const bool opens = line[len] == '"' || (line[len] == '\'' && len && line[len - 1] == 'b');
        quote = (char)(line[len] == quote ? 0 : !quote && opens ? line[len] : quote);
        len += quote && line[len] == '\\' && line[len + 1];
    }
    return len;
}

bool computation_feed_line(struct computation *c, const char *line, struct error *err)
{
    bool fed = true;
    for (size_t len; fed && (len = feed_length(line += strspn(line, " "))) > 0; line += len) {
        char *const feed = xformat("%.*s", (int)len, line);
        fed = strchr(feed, '=') ? computation_feed(c, feed, err)
                                : FAIL(err, "a feed is INPUT=VALUE, as in %s=random", feed);
        free(feed);
    }
    return fed;
}

/* TensorFlow's kernels run with subnormal floats flushed to zero, which is what turns a naive softmax into NaN. */
static bool evaluate_flushing(bool (*evaluate)(const struct evaluation *, struct error *), const struct evaluation *e,
                              struct error *err)
{
    machine_flush_subnormals(true);
    const bool done = evaluate(e, err);
    machine_flush_subnormals(false);
    return done;
}

static bool open_weight(void *context, const struct node *n, struct tensor *out, struct error *err)
{
    struct computation *const c = ((struct background_task *)context)->computation;
    struct value *const v = &c->weight;
    value_free(v);
    *v = (struct value){0};
    if (node_constant(n))
        value_take_constant(v, node_constant(n), c->query.file);
    else if (c->checkpoint.checkpoint.entries.len ||
             (!c->checkpoint.obstacle.text[0] && value_open_checkpoint(&c->checkpoint, &c->query)))
        value_find_variable(v, c->query.graph, &c->checkpoint.checkpoint, n->origin);
    else
        v->obstacle = c->checkpoint.obstacle;
    value_verify(v, c->cancelled);
    *out = v->tensor;
    *err = v->obstacle;
    return v->source != VALUE_NONE;
}

static void put_input_name(struct buffer *out, const struct graph *flat, const struct output *tensor)
{
    VEC_EACH (i, &flat->ports) {
        const struct port *const port = &flat->ports.at[i];
        if (port->def.key && !port->def.is_output && input_named(flat, name_bytes(port->def.key)) == tensor) {
            buffer_add(out, name_bytes(port->def.key));
            return;
        }
    }
    const bool is_plain =
        tensor->node->output_count == 1 && input_named(flat, name_bytes(tensor->node->name)) == tensor;
    item_name(out, (struct item){tensor->node, is_plain ? NULL : tensor});
}

static void note_outcome(void *context, size_t target, const struct outcome *outcome)
{
    struct background_task *const background_task = context;
    if (outcome->refusal && !background_task->refused++) {
        struct buffer text = {0};
        buffer_puts(&text, outcome->refusal);
        if (outcome->wanting && array_can_store(fed_type(outcome->wanting).dtype)) {
            buffer_puts(&text, " What it gives can be fed instead, as ");
            put_input_name(&text, background_task->computation->flat, outcome->wanting);
            buffer_puts(&text, "=VALUE.");
        }
        error_set(&background_task->refusal, "%s", text.at);
        buffer_free(&text);
    }
    if (background_task->take)
        background_task->take(background_task->context, target, outcome);
}

static struct evaluation evaluation_for(struct background_task *background_task, const struct output *const *targets,
                                        size_t count)
{
    const struct computation *const c = background_task->computation;
    return (struct evaluation){c->flat,
                               targets,
                               count,
                               c->feeds.at,
                               c->feeds.len,
                               LIMIT_EVALUATED_BYTES,
                               LIMIT_EVALUATED_WORK,
                               c->cancelled,
                               open_weight,
                               note_outcome,
                               background_task};
}

/* How many of the targets are refused; *err says why the first is. */
static size_t rehearse(struct computation *c, const struct output *const *targets, size_t count, struct error *err)
{
    struct background_task background_task = {c};
    const struct evaluation e = evaluation_for(&background_task, targets, count);
    if (!evaluate_flushing(evaluation_rehearse, &e, err))
        return count;
    *err = background_task.refusal;
    return background_task.refused;
}

static void propose(const struct computation *c, const output_list *missing, int64_t size, feed_list *out)
{
    VEC_EACH (i, missing) {
        struct buffer text = {0};
        put_input_name(&text, c->flat, missing->at[i]);
        buffer_putc(&text, '=');
        feed_propose(&text, fed_type(missing->at[i]), size);
        VEC_PUSH(out, text.at);
    }
}

/* Does a dry run with extra feeds, and then removes them. */
static size_t try_feeds(struct computation *c, const struct output *const *targets, size_t count,
                        const output_list *missing, int64_t size, struct error *err)
{
    const size_t given = c->feeds.len;
    struct arena arena = {0};
    feed_list feeds = {0};
    propose(c, missing, size, &feeds);
    bool fed = true;
    for (size_t i = 0; fed && i < feeds.len; i++) {
        const struct array *const value = feed_read(feeds.at[i], fed_type(missing->at[i]), &arena, err);
        VEC_PUSH(&c->feeds, (struct fed){missing->at[i], value});
        fed = value && (arena.total <= LIMIT_PROPOSED_BYTES || FAIL(err, "they are too large to try"));
        if (!fed)
            error_prefix(err, "%s cannot be made up: ", missing->at[i]->node->name->text);
    }
    const size_t refused = fed ? rehearse(c, targets, count, err) : count;
    c->feeds.len = given;
    feed_list_free(&feeds);
    arena_free(&arena);
    return refused;
}

/* An image of one pixel is too small for many networks. */
static bool propose_what_works(struct computation *c, const struct output *const *targets, size_t count,
                               const output_list *missing, feed_list *out, struct error *err)
{
    static const int64_t sizes[] = {1, 32, 224};
    if (missing->len > LIMIT_PROPOSED_FEEDS)
        return FAIL(err, "They are too many to propose values for.");
    size_t best = 0;
    size_t fewest = try_feeds(c, targets, count, missing, sizes[0], err);
    for (size_t i = 1; fewest && i < COUNT_OF(sizes); i++) {
        const size_t refused = try_feeds(c, targets, count, missing, sizes[i], &(struct error){0});
        best = refused < fewest ? i : best;
        fewest = MIN(fewest, refused);
    }
    propose(c, missing, sizes[best], out);
    return !fewest;
}

static int compare_tensors(const void *a, const void *b)
{
    const struct output *const first = *(const struct output *const *)a;
    const struct output *const second = *(const struct output *const *)b;
    return first->node == second->node ? ORDER(first->index, second->index)
                                       : name_compare(first->node->name, second->node->name);
}

/* Returns how many of the feeds are used. */
static size_t find_missing(struct computation *c, const struct output *const *targets, size_t count,
                           output_list *missing)
{
    const struct evaluation e = evaluation_for(&(struct background_task){c}, targets, count);
    output_list used = {0};
    evaluation_inputs(&e, missing, &used);
    VEC_SORT(missing, compare_tensors);
    free(used.at);
    return used.len;
}

bool computation_propose(struct computation *c, const struct output *const *targets, size_t count, feed_list *out,
                         struct error *err)
{
    if (!can_compute(c, err))
        return false;
    output_list missing = {0};
    find_missing(c, targets, count, &missing);
    const bool works = propose_what_works(c, targets, count, &missing, out, err);
    VEC_FREE(&missing);
    return works;
}

bool computation_run(struct computation *c, const struct output *const *targets, size_t count, outcome_taker *take,
                     void *context, struct error *err)
{
    struct background_task background_task = {c, take, context};
    const struct evaluation e = evaluation_for(&background_task, targets, count);
    if (!can_compute(c, err) || (count && rehearse(c, targets, count, err) == count))
        return false;
    const bool ran = evaluate_flushing(evaluation_run, &e, err);
    if (ran)
        *err = background_task.refusal;
    return ran;
}

static void keep_value(void *context, size_t target, const struct outcome *outcome)
{
    (void)target;
    struct value *const v = context;
    const struct array *const a = outcome->value;
    if (!a)
        return;
    const uint8_t *const data = arena_copy(&v->arena, bytes_at(a->data, a->count * array_element_size(a->dtype))).data;
    v->tensor = (struct tensor){a->dtype, dims_keep(dims_of(a->shape), &v->arena), a->count, a->count, data};
    if (a->dtype == DTYPE_STRING) {
        struct bytes *const strings = ARENA_NEW(&v->arena, struct bytes, a->count);
        memcpy(strings, data, a->count * sizeof *strings);
        struct map copies = {0}; /* so that repeats go on sharing their text */
        for (size_t i = 0; i < a->count; i++) {
            const uint64_t key = map_key(strings[i].data);
            const struct bytes *const earlier = map_get(&copies, key);
            strings[i] = earlier && earlier->len == strings[i].len ? *earlier : arena_copy(&v->arena, strings[i]);
            map_put(&copies, key, &strings[i]);
        }
        map_free(&copies);
        v->tensor.strings = strings;
    }
    v->source = VALUE_COMPUTED;
    if (outcome->culprit)
        culprit_explain(&v->nonfinite, outcome->culprit);
}

void computation_find_value(struct computation *c, const struct output *target, struct value *v)
{
    output_list missing = {0};
    const bool uses_feeds = find_missing(c, &target, 1, &missing) > 0;
    struct error err = {0};
    if (uses_feeds || value_is_unstored(v)) {
        value_give_up(v, &err);
        v->entry = NULL;
        if (missing.len && !propose_what_works(c, &target, 1, &missing, &v->proposed, &v->refusal))
            feed_list_free(&v->proposed);
        else if (missing.len || !computation_run(c, &target, 1, keep_value, v, &err) || v->source == VALUE_NONE)
            v->refusal = err;
        if (v->source == VALUE_COMPUTED)
            v->file = c->query.file->text;
        v->needs.feeds.len = 0;
        VEC_EACH (i, &missing) {
            const struct node *const origin = missing.at[i]->node->origin;
            VEC_PUSH(&v->needs.feeds, &origin->outputs[MIN(missing.at[i]->index, origin->output_count - 1)]);
        }
    }
    if (c->checkpoint.warning.text[0])
        v->warning = c->checkpoint.warning;
    VEC_FREE(&missing);
}

void computation_free(struct computation *c)
{
    value_free(&c->weight);
    value_free(&c->checkpoint);
    VEC_FREE(&c->feeds);
    arena_free(&c->arena);
}
