#include "support/one_op.h"

#include <ctype.h>

enum { MOST_ELEMENTS = 1 << 18, MOST_ITEMS = 40, MOST_WORK = 1 << 28 };

static const char *text_of(struct one_op *op, struct bytes word)
{
    return (const char *)arena_copy(&op->arena, word).data;
}

static bool is_small(struct shape shape)
{
    uint64_t count;
    return shape_count(shape, &count) && count <= MOST_ELEMENTS;
}

static struct array *read_array(struct one_op *op, struct bytes word, size_t slot)
{
    const enum dtype dtype = dtype_from_name(text_of(op, bytes_cut(&word, '[')));
    struct dims d = SCALAR_DIMS;
    for (struct bytes sizes = bytes_cut(&word, ']'); sizes.len;)
        d = dims_append(d, size_from(strtoll(text_of(op, bytes_cut(&sizes, ',')), NULL, 10)));
    if (!array_element_size(dtype) || !is_small(dims_view(&d)))
        return NULL;
    struct array *const a = array_new(dtype, dims_keep(d, &op->arena), &op->arena);
    const bool is_float = dtype_info(dtype)->class == CLASS_FLOAT;
    for (size_t i = 0; array_can_store(dtype) && i < a->count; i++) {
        const double pattern = ((double)((7 * i + 3 * slot) % 11) - 5) / (is_float ? 2 : 1);
        const char *const text = word.len ? text_of(op, bytes_cut(&word, ',')) : NULL;
        array_store(a, i,
                    is_float ? number_f64(text ? strtod(text, NULL) : pattern)
                             : number_i64(text ? strtoll(text, NULL, 10) : (int64_t)pattern));
    }
    return a;
}

static struct attr read_attr(struct one_op *op, struct bytes word)
{
    union attr_item *const items = ARENA_NEW(&op->arena, union attr_item, MOST_ITEMS);
    struct attr attr = {.key = name_intern(bytes_cut(&word, '=')), .items = items, .kind = ATTR_STRING};
    if (!word.len || (!isdigit(*word.data) && *word.data != '-'))
        items[attr.count++].text = arena_copy(&op->arena, word);
    else
        attr.kind = memchr(word.data, '.', word.len) ? ATTR_FLOAT : ATTR_INT;
    while (attr.kind != ATTR_STRING && word.len && attr.count < MOST_ITEMS) {
        const char *const text = text_of(op, bytes_cut(&word, ','));
        if (attr.kind == ATTR_FLOAT)
            items[attr.count++].real = strtof(text, NULL);
        else
            items[attr.count++].integer = strtoll(text, NULL, 10);
    }
    return attr;
}

bool one_op_read(struct one_op *op, struct bytes line)
{
    static const struct graph tensorflow;
    *op = (struct one_op){.node = {.op = name_intern(bytes_cut(&line, ' ')), .def = &op->def, .outputs = op->outputs}};
    size_t inputs = 0;
    size_t attrs = 0;
    for (bool is_output = false; line.len;) {
        const struct bytes word = bytes_cut(&line, ' ');
        struct array *a = NULL;
        if (MAX(MAX(inputs, attrs), op->node.output_count) == ONE_OP_PARTS)
            return false;
        if (bytes_is(word, "=>")) {
            is_output = true;
        } else if (memchr(word.data, '=', word.len)) {
            op->attrs[attrs++] = read_attr(op, word);
        } else if (!(a = read_array(op, word, inputs))) {
            return false;
        } else if (is_output) {
            op->outputs[op->node.output_count].dtype = a->dtype;
            op->expected[op->node.output_count++] = a;
        } else {
            op->input_facts[inputs] = (struct fact){a->shape, a};
            op->inputs[inputs++] = a;
        }
    }
    op->def.attrs = attrs_sort(op->attrs, attrs);
    op->step = (struct step){&op->node,  rule_for(&tensorflow, &op->node), op->input_facts, inputs, op->output_facts,
                             &op->arena, .failure = &op->failure};
    if (!op->step.rule || !kernel_for(&op->node))
        return false;
    op->step.rule->apply(&op->step);
    return true;
}

const struct array *one_op_run(struct one_op *op, size_t index)
{
    const struct kernel *const k = kernel_for(&op->node);
    return is_small(op->output_facts[index].shape) && kernel_work(k, &op->step) <= MOST_WORK
               ? kernel_run(k, &op->step, index)
               : NULL;
}
