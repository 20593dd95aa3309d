/* What layers are called. */
#include "base/alloc.h"
#include "base/distinct_name.h"
#include "graph/layers/finder.h"

#include <string.h>

/* Its scope, or else its main op. `keys` maps an input's node to its key in the signature. */
static struct bytes natural_name(const struct finder *f, const struct group *g, const struct map *keys)
{
    const struct node *lead = g->ops.at[0];
    for (size_t i = 1; i < g->ops.len && !g->is_input && !graph_dialect(f->graph)->nodes_are_layers; i++) {
        const enum role role = facts_of(f, g->ops.at[i])->kind->role;
        if (role > facts_of(f, lead)->kind->role && (role > ROLE_ACTIVATES || g->inputs.len == 1))
            lead = g->ops.at[i];
    }
    const struct name *const key = g->is_input ? map_get(keys, map_key(lead)) : NULL;
    if (key)
        return name_bytes(key);
    return g->key ? g->key->path : name_bytes(node_scoped_name(lead));
}

/* Keras 3 puts a number after the name of every layer that it traces, the model included. */
static bool has_trace_numbers(const struct finder *f)
{
    enum { FIRST_PRODUCER_WITH_KERAS_3 = 1766 };
    size_t numbered = 0;
    size_t scoped = 0;
    VEC_EACH (i, &f->groups) {
        const struct scope *const key = f->groups.at[i]->key;
        if (!key || key != facts_of(f, f->groups.at[i]->ops.at[0])->scope)
            continue;
        struct bytes rest = key->path;
        const struct bytes model = bytes_cut(&rest, '/');
        scoped++;
        numbered += bytes_unnumbered(model).len < model.len && bytes_unnumbered(rest).len < rest.len;
    }
    return f->graph->def.producer >= FIRST_PRODUCER_WITH_KERAS_3 && scoped && numbered == scoped;
}

static const struct name *without_numbers(struct bytes name, bool keeps_last)
{
    struct buffer text = {0};
    while (name.len) {
        const struct bytes part = bytes_cut(&name, '/');
        buffer_add(&text, name.len || !keeps_last ? bytes_unnumbered(part) : part);
        buffer_repeat(&text, "/", name.len > 0);
    }
    return name_of_buffer(&text);
}

/* PyTorch joins the names of modules by dots, as in the keys of their weights. */
static const struct name *with_dots(struct bytes name)
{
    struct buffer text = {0};
    for (size_t i = 0; i < name.len; i++)
        buffer_putc(&text, (char)(name.data[i] == '/' ? '.' : name.data[i]));
    return name_of_buffer(&text);
}

static bool is_of_module(const struct group *g)
{
    VEC_EACH (i, &g->ops)
        if (g->ops.at[i]->def->scoped_name)
            return true;
    return false;
}

static size_t shared_prefix(const struct layers *l)
{
    const struct name *first = NULL;
    size_t len = 0;
    VEC_EACH (i, &l->each) {
        const struct name *const name = l->each.at[i].name;
        if (l->each.at[i].is_input || (l->each.at[i].is_output && !strchr(name->text, '/')))
            continue;
        size_t same = first ? 0 : name->len;
        while (first && same < MIN(len, name->len) && name->text[same] == first->text[same])
            same++;
        first = first ? first : name;
        len = same;
    }
    while (len && first->text[len - 1] != '/')
        len--;
    return len > 1 ? len : 0;
}

void layers_name(const struct finder *f, struct layers *out)
{
    const bool drops_numbers = has_trace_numbers(f);
    struct map uses = {0};
    struct map keys = {0};
    VEC_EACH (i, &f->graph->ports)
        if (!f->graph->ports.at[i].def.is_output)
            map_put_const(&keys, map_key(f->graph->ports.at[i].item.node), f->graph->ports.at[i].def.key);
    VEC_EACH (i, &f->groups) {
        const struct group *const g = f->groups.at[i];
        const struct bytes name = natural_name(f, g, &keys);
        const bool is_scope = g->key && !g->key->names_op;
        /* A layer that is called again is name#2, and so on. */
        out->each.at[i].name = distinct_name(&uses, &out->arena,
                                             drops_numbers && !g->is_input ? without_numbers(name, !is_scope)
                                             : is_of_module(g)             ? with_dots(name)
                                                                           : name_intern(name));
    }
    out->shared_prefix = shared_prefix(out);
    map_free(&uses);
    map_free(&keys);
}
