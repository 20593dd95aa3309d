#include "format/tfgraph/graph_parts.h"

#include "base/limits.h"
#include "format/proto/tensor_proto.h"

static struct bytes bounded(struct converter *c, ProtobufCBinaryData text)
{
    c->name_too_long = c->name_too_long || text.len > LIMIT_NAME_BYTES;
    return bytes_at(message_bytes(text).data, MIN(text.len, LIMIT_NAME_BYTES));
}

const struct name *convert_name(struct converter *c, ProtobufCBinaryData text)
{
    return name_cached(&c->names, bounded(c, text));
}

static const struct name *optional_name(struct converter *c, ProtobufCBinaryData text)
{
    return text.len ? convert_name(c, text) : NULL;
}

/* These are looked up for every node that has the op, so an absurd one is cut short, and then names nothing. */
static const struct name *attr_name(struct converter *c, ProtobufCBinaryData text)
{
    enum { LONGEST = 255 };
    text.len = MIN(text.len, LONGEST);
    return optional_name(c, text);
}

static union attr_item convert_item(struct converter *c, enum attr_kind kind, const Pb__AttrValue__List *list, size_t i)
{
    switch (kind) {
    case ATTR_INT:
        return (union attr_item){.integer = list->i[i]};
    case ATTR_FLOAT:
        return (union attr_item){.real = list->f[i]};
    case ATTR_BOOL:
        return (union attr_item){.integer = list->b[i] != 0};
    case ATTR_TYPE:
        return (union attr_item){.type = dtype_from_number(list->type[i])};
    case ATTR_SHAPE:
        return (union attr_item){.shape = shape_from_message(list->shape[i], c->arena)};
    case ATTR_FUNCTION:
        return (union attr_item){.function = convert_name(c, list->func[i]->name)};
    case ATTR_TENSOR: {
        struct tensor *const tensor = ARENA_NEW(c->arena, struct tensor, 1);
        *tensor = tensor_from_message(list->tensor[i], c->arena);
        return (union attr_item){.tensor = tensor};
    }
    default:
        return (union attr_item){.text = arena_copy(c->arena, message_bytes(list->s[i]))};
    }
}

/* A single value is treated as a list of one. */
static Pb__AttrValue__List as_list(Pb__AttrValue *v)
{
    const Pb__AttrValue__ValueCase which = v->value_case;
    if (which == PB__ATTR_VALUE__VALUE_LIST)
        return *v->list;
#define ONE(field, FIELD) .n_##field = which == PB__ATTR_VALUE__VALUE_##FIELD, .field = &v->field
    Pb__AttrValue__List list = {ONE(s, S),       ONE(i, I),         ONE(f, F),           ONE(b, B),
                                ONE(type, TYPE), ONE(shape, SHAPE), ONE(tensor, TENSOR), ONE(func, FUNC)};
#undef ONE
    list.n_s += which == PB__ATTR_VALUE__VALUE_PLACEHOLDER;
    return list;
}

static struct attr convert_attr(struct converter *c, ProtobufCBinaryData key, Pb__AttrValue *value)
{
    struct attr attr = {.key = convert_name(c, key)};
    if (!value)
        return attr;
    const Pb__AttrValue__List list = as_list(value);
    const size_t counts[] = {[ATTR_STRING] = list.n_s,      [ATTR_INT] = list.n_i,        [ATTR_FLOAT] = list.n_f,
                             [ATTR_BOOL] = list.n_b,        [ATTR_TYPE] = list.n_type,    [ATTR_SHAPE] = list.n_shape,
                             [ATTR_TENSOR] = list.n_tensor, [ATTR_FUNCTION] = list.n_func};
    for (size_t kind = 0; kind < COUNT_OF(counts); kind++)
        attr.kind = counts[kind] ? (uint8_t)kind : attr.kind;
    attr.count = (uint32_t)MIN(counts[attr.kind], UINT32_MAX);
    attr.is_list = value->value_case == PB__ATTR_VALUE__VALUE_LIST;
    union attr_item *const items = ARENA_NEW(c->arena, union attr_item, attr.count);
    for (size_t i = 0; i < attr.count; i++)
        items[i] = convert_item(c, (enum attr_kind)attr.kind, &list, i);
    attr.items = items;
    attr.kind = value->value_case == PB__ATTR_VALUE__VALUE_PLACEHOLDER ? ATTR_VERBATIM : attr.kind;
    return attr;
}

static struct attrs convert_attrs(struct converter *c, Pb__Attr *const *messages, size_t count)
{
    struct attr *const attrs = ARENA_NEW(c->arena, struct attr, count);
    for (size_t i = 0; i < count; i++)
        attrs[i] = convert_attr(c, messages[i]->key, messages[i]->value);
    return attrs_sort(attrs, count);
}

struct node_def convert_node(struct converter *c, const Pb__Node *message)
{
    struct edge_def *const inputs = ARENA_NEW(c->arena, struct edge_def, message->n_input);
    for (size_t i = 0; i < message->n_input; i++)
        inputs[i].written = arena_copy(c->arena, bounded(c, message->input[i]));
    return (struct node_def){.name = name_intern(bounded(c, message->name)),
                             .op = convert_name(c, message->op),
                             .device = optional_name(c, message->device),
                             .inputs = inputs,
                             .input_count = (uint32_t)message->n_input,
                             .attrs = convert_attrs(c, message->attr, message->n_attr)};
}

static struct arg_def *convert_args(struct converter *c, Pb__Op__Arg *const *messages, size_t count)
{
    struct arg_def *const args = ARENA_NEW(c->arena, struct arg_def, count);
    for (size_t i = 0; i < count; i++) {
        const Pb__Op__Arg *const m = messages[i];
        args[i] = (struct arg_def){.name = convert_name(c, m->name),
                                   .type_attr = attr_name(c, m->type_attr),
                                   .number_attr = attr_name(c, m->number_attr),
                                   .type_list_attr = attr_name(c, m->type_list_attr),
                                   .type = dtype_from_number(m->type),
                                   .is_ref = m->is_ref != 0};
        if (m->n_handle_data == 1 && m->handle_data[0]->shape)
            args[i].handle = (struct handle){dtype_from_number(m->handle_data[0]->dtype),
                                             shape_from_message(m->handle_data[0]->shape, c->arena)};
    }
    return args;
}

static struct op_def convert_op_with(struct converter *c, const Pb__Op *message, const struct arg_def *inputs)
{
    struct attr *const defaults = ARENA_NEW(c->arena, struct attr, message->n_attr);
    size_t count = 0;
    for (size_t i = 0; i < message->n_attr; i++)
        if (message->attr[i]->default_value)
            defaults[count++] = convert_attr(c, message->attr[i]->name, message->attr[i]->default_value);
    return (struct op_def){convert_name(c, message->name),
                           inputs,
                           convert_args(c, message->output_arg, message->n_output_arg),
                           message->n_input_arg,
                           message->n_output_arg,
                           attrs_sort(defaults, count)};
}

struct op_def convert_op(struct converter *c, const Pb__Op *message)
{
    return convert_op_with(c, message, convert_args(c, message->input_arg, message->n_input_arg));
}

static void note_shape(struct arg_def *arg, const union attr_item *stated)
{
    /* For a resource, some writers give the handle's shape and others the variable's. */
    if (stated && arg->type != DTYPE_RESOURCE)
        arg->shape = shape_better(arg->shape, stated->shape);
}

static const struct arg_def *convert_function_inputs(struct converter *c, const Pb__Function *m, const Pb__Op *op)
{
    struct arg_def *const inputs = convert_args(c, op->input_arg, op->n_input_arg);
    const struct attrs attrs = convert_attrs(c, m->attr, m->n_attr);
    for (size_t i = 0; i < op->n_input_arg; i++)
        note_shape(&inputs[i], attr_item(attrs, "_input_shapes", ATTR_SHAPE, i));
    for (size_t i = 0; i < m->n_arg_attr; i++) {
        const Pb__Function__ArgEntry *const entry = m->arg_attr[i];
        if (entry->key < op->n_input_arg && entry->value)
            note_shape(&inputs[entry->key], attr_item(convert_attrs(c, entry->value->attr, entry->value->n_attr),
                                                      "_output_shapes", ATTR_SHAPE, 0));
    }
    return inputs;
}

struct function_def convert_function(struct converter *c, const Pb__Function *message)
{
    static const Pb__Op nameless = PB__OP__INIT;
    const Pb__Op *const op = message->signature ? message->signature : &nameless;
    const struct op_def signature = convert_op_with(c, op, convert_function_inputs(c, message, op));
    struct node_def *const nodes = ARENA_NEW(c->arena, struct node_def, message->n_node_def);
    struct edge_def *const results = ARENA_NEW(c->arena, struct edge_def, signature.output_count);
    struct map returned = {0};
    for (size_t i = 0; i < message->n_node_def; i++)
        nodes[i] = convert_node(c, message->node_def[i]);
    for (size_t i = 0; i < message->n_ret; i++)
        map_put(&returned, map_key(convert_name(c, message->ret[i]->key)), message->ret[i]);
    for (size_t i = 0; i < signature.output_count; i++) {
        const Pb__Function__Result *const result = map_get(&returned, map_key(signature.outputs[i].name));
        results[i].written = arena_copy(c->arena, result ? bounded(c, result->value) : bytes_of(""));
    }
    map_free(&returned);
    return (struct function_def){signature, nodes, message->n_node_def, NULL, results};
}
