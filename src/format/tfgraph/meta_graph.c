#include "format/tfgraph/meta_graph.h"

#include "base/limits.h"
#include "format/proto/tensor_proto.h"

static void take_info(struct graph_def *g, struct converter *c, const Pb__MetaInfo *info)
{
    for (size_t i = 0; info->stripped_op_list && i < info->stripped_op_list->n_op; i++) {
        struct op_def *const op = ARENA_NEW(c->arena, struct op_def, 1);
        *op = convert_op(c, info->stripped_op_list->op[i]);
        map_put(&g->ops, map_key(op->name), op);
    }
    struct buffer tags = {0};
    for (size_t i = 0; i < info->n_tags; i++)
        buffer_printf(&tags, "%s%s", i ? "," : "", convert_name(c, info->tags[i])->text);
    g->label = tags.len ? name_intern(buffer_bytes(&tags)) : NULL;
    g->version = info->tensorflow_version.len ? convert_name(c, info->tensorflow_version) : NULL;
    buffer_free(&tags);
}

static void note_trainable(struct graph_def *g, struct bytes name)
{
    const struct name *const interned = name_intern(name);
    map_put_const(&g->trainable, map_key(interned), interned);
}

static void take_collection(struct graph_def *g, const Pb__Collection *collection, struct arena *scratch)
{
    if (!bytes_is(message_bytes(collection->key), "trainable_variables") || !collection->value)
        return;
    const Pb__Collection__Values *const names = collection->value->node_list;
    const Pb__Collection__Values *const values = names ? names : collection->value->bytes_list;
    for (size_t i = 0; values && i < values->n_value; i++) {
        struct error ignored;
        struct bytes name = message_bytes(values->value[i]);
        const Pb__Variable *const variable =
            names ? NULL : message_unpack(&pb__variable__descriptor, name, scratch, &ignored);
        name = variable ? message_bytes(variable->variable_name) : name;
        note_trainable(g, bytes_cut(&name, ':'));
        g->lists_trainable = true;
    }
}

static void add_port(struct graph_def *g, struct converter *c, struct port_def port, const char *part,
                     ProtobufCBinaryData tensor)
{
    c->port_bytes += port.signature->len + port.key->len + strlen(part);
    if (c->port_bytes > LIMIT_MADE_NAME_BYTES)
        return;
    port.key = name_format("%s%s", port.key->text, part);
    port.tensor = convert_name(c, tensor);
    VEC_PUSH(&g->ports, port);
}

/* A sparse or ragged value is fed as several tensors, and gets a port for each. */
static void take_tensor_info(struct graph_def *g, struct converter *c, struct port_def port, const char *part,
                             const Pb__TensorInfo *info)
{
    port.dtype = dtype_from_number(info->dtype);
    if (info->coo_sparse) {
        add_port(g, c, port, ".values", info->coo_sparse->values_tensor_name);
        port.dtype = DTYPE_INT64;
        add_port(g, c, port, ".indices", info->coo_sparse->indices_tensor_name);
        add_port(g, c, port, ".dense_shape", info->coo_sparse->dense_shape_tensor_name);
    } else if (!info->composite_tensor) {
        /* The oldest writers left the shape out, which here does not mean a scalar. */
        port.shape = info->tensor_shape ? shape_from_message(info->tensor_shape, c->arena) : (struct shape){0};
        add_port(g, c, port, part, info->name);
    }
    for (size_t i = 0; info->composite_tensor && i < info->composite_tensor->n_components; i++) {
        char *const component = xformat("%s.%zu", part, i);
        take_tensor_info(g, c, port, component, info->composite_tensor->components[i]);
        free(component);
    }
}

static void take_ports(struct graph_def *g, struct converter *c, struct port_def port,
                       Pb__Signature__Port *const *messages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        port.key = convert_name(c, messages[i]->key);
        if (messages[i]->value)
            take_tensor_info(g, c, port, "", messages[i]->value);
    }
}

static void take_signature(struct graph_def *g, struct converter *c, const Pb__Signature *signature)
{
    const struct name *const name = convert_name(c, signature->key);
    const Pb__Signature__Ports *const ports = signature->value;
    /* These only name an op for the loader to run. */
    if (!ports || name_is(name, "__saved_model_init_op") || name_is(name, "__saved_model_train_op"))
        return;
    take_ports(g, c, (struct port_def){.signature = name}, ports->inputs, ports->n_inputs);
    take_ports(g, c, (struct port_def){.signature = name, .is_output = true}, ports->outputs, ports->n_outputs);
}

static struct bytes child_path(struct bytes parent, struct bytes name, struct arena *scratch)
{
    struct buffer path = {0};
    buffer_add(&path, parent);
    for (size_t i = 0; i < name.len; i++) {
        const bool escaped = name.data[i] == '.' || name.data[i] == '/';
        buffer_repeat(&path, ".", escaped);
        buffer_putc(&path, (char)(name.data[i] == '/' ? 'S' : name.data[i]));
    }
    buffer_putc(&path, '/');
    const struct bytes copy = arena_copy(scratch, buffer_bytes(&path));
    buffer_free(&path);
    return copy;
}

/* Variables' names are not unique, so they are noted by checkpoint key: the first path found to each. Objects are
 * numbered breadth first, which puts that path's objects in order. */
static void take_objects(struct graph_def *g, const Pb__SavedObjects *objects, struct arena *scratch)
{
    enum { LONGEST_PATH = 1024 };
    struct bytes *const paths = ARENA_NEW(scratch, struct bytes, objects->n_nodes);
    for (size_t i = 0; i < objects->n_nodes; i++) {
        const Pb__SavedObjects__Object *const object = objects->nodes[i];
        for (size_t j = 0; paths[i].len < LONGEST_PATH && j < object->n_children; j++) {
            const size_t child = (size_t)object->children[j]->node_id;
            if (child > i && child < objects->n_nodes && !paths[child].len)
                paths[child] = child_path(paths[i], message_bytes(object->children[j]->local_name), scratch);
        }
        if (object->variable && object->variable->trainable && paths[i].len) {
            char *const key = xformat("%s.ATTRIBUTES/VARIABLE_VALUE", paths[i].data);
            note_trainable(g, bytes_of(key));
            free(key);
        }
        g->lists_trainable = g->lists_trainable || object->variable;
    }
}

void meta_graph_take(struct graph_def *graph, struct converter *c, const ProtobufCMessage *message,
                     struct arena *scratch)
{
    if (message->descriptor == &pb__meta_info__descriptor)
        take_info(graph, c, (const Pb__MetaInfo *)message);
    else if (message->descriptor == &pb__collection__descriptor)
        take_collection(graph, (const Pb__Collection *)message, scratch);
    else if (message->descriptor == &pb__signature__descriptor)
        take_signature(graph, c, (const Pb__Signature *)message);
    else if (message->descriptor == &pb__saved_objects__descriptor)
        take_objects(graph, (const Pb__SavedObjects *)message, scratch);
}
