#include "graph/fix_shapes.h"

#include "graph/inline.h"

#include <ctype.h>

/* Of the main signature, if there is one. */
static bool is_served_input(const struct port *port, const struct name *signature)
{
    return !port->def.is_output && port->item.tensor && port->def.signature == signature && !port_plumbing(port);
}

static const struct port *input_named(const struct graph *g, struct bytes name, struct error *err)
{
    const struct name *const signature = graph_main_signature(g);
    const struct port *found = NULL;
    struct buffer names = {0};
    for (size_t i = 0; !found && i < g->ports.len; i++) {
        const struct port *const port = &g->ports.at[i];
        if (!is_served_input(port, signature))
            continue;
        const struct name *const usual = port->def.key ? port->def.key : port->item.node->name;
        if (bytes_equal(name, name_bytes(usual)) || bytes_equal(name, name_bytes(port->def.tensor)) ||
            bytes_equal(name, name_bytes(port->item.node->name)))
            found = port;
        else if (names.len < sizeof err->text)
            buffer_printf(&names, "%s%s", names.len ? ", " : "; it has ", usual->text);
    }
    error_set(err, "the model has no input %.*s%s", (int)name.len, name.data, buffer_text(&names));
    buffer_free(&names);
    return found;
}

/* Brackets are allowed, as --io prints them. */
static bool read_sizes(const char *text, struct dims *out)
{
    const char *const separators = strchr(text, ',') ? ", " : "x";
    *out = SCALAR_DIMS;
    text += strspn(text, "[( ");
    for (char *end; isdigit((unsigned char)*text); text = end + strspn(end, separators))
        *out = dims_append(*out, strtoll(text, &end, 10));
    return out->rank && dims_product(*out) > 0 && dims_product(*out) < INT64_MAX && !text[strspn(text, "]) ")];
}

bool fixed_shape_read(struct fixed_shape *out, const struct graph *g, const char *text, struct error *err)
{
    const char *const sizes = strrchr(text, '=') + 1;
    const struct port *const port = input_named(g, bytes_at(text, (size_t)(sizes - 1 - text)), err);
    if (!port)
        return false;
    out->node = port->item.node->name;
    if (!read_sizes(sizes, &out->dims))
        return FAIL(err, "the sizes are whole numbers from 1 up, as in 1,128");
    if (!dims_conflict(out->dims, dims_of(port->def.shape)))
        return true;
    struct buffer shape = {0};
    shape_format(&shape, port->def.shape, "?");
    error_set(err, "the input has shape %s, and only sizes that are not numbers can be chosen", shape.at);
    buffer_free(&shape);
    return false;
}

/* `named` maps a size's symbol to its number. */
static struct shape with_numbers(struct shape shape, const struct map *named, struct arena *arena)
{
    struct dims d = dims_of(shape);
    for (int i = 0; i < d.rank; i++) {
        const int64_t *const number = map_get(named, (uint64_t)d.at[i]);
        d.at[i] = number ? *number : d.at[i];
    }
    return !d.has_rank || shape_equal(dims_view(&d), shape) ? shape : dims_keep(d, arena);
}

void fixed_shapes_apply(const fixed_shapes *shapes, struct graph_def *def)
{
    struct map wanted = {0}, named = {0};
    VEC_EACH (i, shapes)
        map_put(&wanted, map_key(shapes->at[i].node), &shapes->at[i].dims);
    VEC_EACH (i, &def->nodes) {
        struct node_def *const n = &def->nodes.at[i];
        const struct dims *const d = n->output_count && !n->input_count ? map_get(&wanted, map_key(n->name)) : NULL;
        /* They are shared with the graph that this one is a copy of. */
        n->outputs = memcpy(ARENA_NEW(&def->arena, struct output_def, n->output_count),
                            n->output_count ? n->outputs : (void *)n, n->output_count * sizeof *n->outputs);
        for (int axis = 0; d && axis < MIN(d->rank, (int)n->outputs->shape.rank); axis++)
            if (size_name(n->outputs->shape.sizes[axis]))
                map_put_const(&named, (uint64_t)n->outputs->shape.sizes[axis], &d->at[axis]);
        if (d)
            n->outputs->shape = dims_keep(*d, &def->arena);
    }
    VEC_EACH (i, &def->nodes)
        for (struct output_def *o = def->nodes.at[i].outputs;
             o < def->nodes.at[i].outputs + def->nodes.at[i].output_count; o++)
            o->shape = with_numbers(o->shape, &named, &def->arena);
    VEC_EACH (i, &def->ports)
        def->ports.at[i].shape = with_numbers(def->ports.at[i].shape, &named, &def->arena);
    map_free(&wanted);
    map_free(&named);
}
