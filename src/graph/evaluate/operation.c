/* Runs one op by its shape rule and its kernel, or reads a weight. */
#include "graph/attr_text.h"
#include "graph/evaluate/machine.h"

enum {
    REHEARSED_WORK = 1 << 18,
    COPIED_BYTES = 64 << 10, /* a larger result keeps the arena that it was made in */
    MOST_INPUTS_NAMED = 6,
    WORK_TO_READ_A_BYTE = 2,
};

void operation_give_rest(const struct operation *o, struct held *h)
{
    for (size_t i = 0; i < o->node->output_count; i++)
        o->outputs[i] = o->outputs[i] ? o->outputs[i] : held_share(h);
    held_release(o->machine, h);
}

void operation_refuse(const struct operation *o, const char *format, ...)
{
    const struct node *const n = o->node;
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_printf(&text, "%s (%s) ", n->name->text, n->op ? n->op->text : "an argument");
    buffer_vprintf(&text, format, args);
    va_end(args);
    struct held *const h = held_in_state(o->machine, HELD_REFUSED);
    h->refusal = machine_note(o->machine, buffer_bytes(&text));
    buffer_free(&text);
    operation_give_rest(o, h);
}

void operation_refuse_inputs(const struct operation *o, const char *why)
{
    struct buffer types = {0};
    for (size_t i = 0; i < MIN(o->input_count, MOST_INPUTS_NAMED); i++) {
        const struct array *const a = &o->inputs[i]->array;
        buffer_puts(&types, i ? ", " : ": ");
        buffer_puts(&types, o->inputs[i]->is_list ? "a list of " : "");
        type_describe(&types, (struct handle){a->dtype, a->shape}, "?");
    }
    operation_refuse(o, "%s%s%s.", why, buffer_text(&types), o->input_count > MOST_INPUTS_NAMED ? " and more" : "");
    buffer_free(&types);
}

static void refuse_unknown_op(const struct operation *o)
{
    operation_refuse(o, "is an op that tftop does not run.");
    if (!o->node->body->def && o->node->output_count == 1)
        o->outputs[0]->wanting = o->node->outputs;
}

static bool read_elements(struct machine *m, struct held *h, const struct tensor *t, struct error *err)
{
    const size_t size = array_element_size(t->dtype);
    h->array.data = h->copy = xmalloc(h->array.count * size + 1);
    if (h->array.dtype != DTYPE_STRING)
        return tensor_read(t, 0, h->array.count, h->copy, err);
    /* Repeats share the last stored string. */
    struct bytes text = {0};
    for (size_t i = 0; i < h->array.count; i++) {
        text = !i || i < t->stored ? arena_copy(&m->notes, tensor_string(t, i)) : text;
        memcpy(h->copy + i * size, &text, size);
    }
    return true;
}

/* A variable's handle is represented by its value, since nothing assigns to it. */
void operation_read_weight(const struct operation *o)
{
    struct machine *const m = o->machine;
    const struct evaluation *const e = m->evaluation;
    const struct tensor *const constant = node_constant(o->node);
    struct tensor t = constant ? *constant : (struct tensor){o->node->variable.dtype, o->node->variable.shape};
    struct error err;
    uint64_t count;
    const bool is_skipped = m->is_rehearsal && shape_count(t.shape, &count) && count > LIMIT_FOLDED_ELEMENTS;
    const bool is_at_hand = constant && tensor_is_at_hand(&t);
    if (!is_skipped && !is_at_hand && !e->open_weight(e->context, o->node, &t, &err)) {
        operation_refuse(o, "cannot be read. %s", err.text);
        return;
    }
    if (!array_element_size(t.dtype) || t.shape.rank > LIMIT_INFERRED_RANK || !shape_count(t.shape, &count)) {
        operation_refuse(o, "has a type or a shape that tftop does not compute with.");
        return;
    }
    const uint64_t bytes = bytes_of_elements(t.dtype, t.shape);
    if (!machine_afford_bytes(m, o->node, bytes) || !machine_spend_work(m, o->node, bytes * WORK_TO_READ_A_BYTE))
        return;
    struct held *const h = held_new(m, t.dtype, t.shape);
    if (!is_skipped && !read_elements(m, h, &t, &err))
        operation_refuse(o, "cannot be read. %s", err.text);
    else
        culprit_trace(o, h, false);
    operation_give_rest(o, h);
}

static struct step prepare(const struct operation *o, const struct rule *rule)
{
    struct arena *const arena = &o->machine->scratch;
    struct fact *const inputs = ARENA_NEW(arena, struct fact, o->input_count);
    for (size_t i = 0; i < o->input_count; i++) {
        const struct array *const a = &o->inputs[i]->array;
        const struct output *const tensor = node_input(o->node, i);
        if (!o->inputs[i]->is_list)
            inputs[i] = (struct fact){a->shape, a->data ? a : NULL};
        if (tensor && tensor->dtype == DTYPE_RESOURCE)
            inputs[i].contents = contents_declared(dims_of(a->shape), NULL, arena);
    }
    return (struct step){o->node, rule, inputs, o->input_count, ARENA_NEW(arena, struct fact, o->node->output_count),
                         arena};
}

static bool knows_values(const struct operation *o)
{
    for (size_t i = 0; i < o->input_count; i++)
        if (!o->inputs[i]->array.data)
            return false;
    return true;
}

/* Whether the shape rule had every value that it could use. No rule reads the elements of a large float tensor. */
static bool rule_had_all(const struct operation *o)
{
    for (size_t i = 0; i < o->input_count; i++) {
        const struct array *const a = &o->inputs[i]->array;
        if (!a->data && !(a->count > LIMIT_INFERRED_RANK && dtype_info(a->dtype)->class == CLASS_FLOAT))
            return false;
    }
    return true;
}

/* False if the kernel cannot. */
static bool compute(const struct kernel *kernel, struct step s, size_t index, struct held *h, struct error *failure)
{
    const size_t bytes = h->array.count * array_element_size(h->array.dtype);
    s.arena = bytes > COPIED_BYTES ? &h->arena : s.arena;
    s.failure = failure;
    const struct array *const made = kernel_run(kernel, &s, index);
    if (!made || made->unknown)
        return false;
    h->array.data = made->data;
    if (bytes <= COPIED_BYTES)
        h->array.data = h->copy = memcpy(xmalloc(bytes + 1), made->data, bytes);
    return true;
}

static void give_output(const struct operation *o, const struct kernel *kernel, const struct step *s, size_t index,
                        uint64_t work)
{
    struct machine *const m = o->machine;
    const enum dtype dtype = o->node->outputs[index].dtype;
    const struct shape shape = s->outputs[index].shape;
    uint64_t count = 0;
    const bool is_sized = shape_count(shape, &count);
    if (!machine_afford_bytes(m, o->node, bytes_of_elements(dtype, shape)))
        return;
    struct held *const h = held_new(m, dtype, shape);
    const bool must = !m->is_rehearsal || (knows_values(o) && work <= REHEARSED_WORK);
    const bool may = must || (node_has(o->node, OP_MEASURES) && count <= LIMIT_FOLDED_ELEMENTS);
    struct error failure = {0};
    const bool is_computed = is_sized && may && compute(kernel, *s, index, h, &failure);
    if (is_computed || !(must || (!shape.has_rank && rule_had_all(o)))) {
        culprit_trace(o, h, kernel_is_elementwise(kernel));
        o->outputs[index] = h;
        return;
    }
    held_release(m, h);
    if (*failure.text)
        operation_refuse(o, "cannot be computed: %s.", failure.text);
    else
        operation_refuse_inputs(o, is_sized ? "cannot be computed from the types or values of its inputs"
                                            : "has inputs that do not fit together");
}

void operation_run_kernel(const struct operation *o)
{
    struct machine *const m = o->machine;
    const struct rule *const rule = rule_for(m->evaluation->graph, o->node);
    const struct kernel *const kernel = rule ? kernel_for(o->node) : NULL;
    if (!kernel) {
        refuse_unknown_op(o);
        return;
    }
    const struct step s = prepare(o, rule);
    rule->apply(&s);
    const uint64_t work = kernel_work(kernel, &s);
    uint64_t largest = 0;
    for (size_t i = 0; i < o->node->output_count; i++)
        largest = MAX(largest, bytes_of_elements(o->node->outputs[i].dtype, s.outputs[i].shape));
    machine_afford_bytes(m, o->node, largest);
    for (size_t i = 0; i < o->node->output_count && !m->has_stopped; i++)
        if (o->uses[i] && !o->outputs[i] && machine_spend_work(m, o->node, work))
            give_output(o, kernel, &s, i, work);
    arena_reset(&m->scratch);
}
