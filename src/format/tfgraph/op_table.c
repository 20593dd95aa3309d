#include "format/tfgraph/op_table.h"

#include "base/embed.h"

#include <ctype.h>

EMBED(op_table, "ops.txt")

enum { MOST_WORDS = 128 };

static enum dtype dtype_named(struct bytes name)
{
    return dtype_from_name(name_intern(name)->text);
}

static struct arg_def parse_argument(struct bytes word)
{
    struct arg_def arg = {.name = name_intern(bytes_cut(&word, ':'))};
    arg.is_ref = bytes_starts(word, "&");
    word = bytes_from(word, arg.is_ref);
    if (memchr(word.data, '*', word.len))
        arg.number_attr = name_intern(bytes_cut(&word, '*'));
    arg.type = dtype_named(word);
    if (bytes_ends(word, "[]"))
        arg.type_list_attr = name_intern(bytes_cut(&word, '['));
    else if (arg.type == DTYPE_UNKNOWN)
        arg.type_attr = name_intern(word);
    return arg;
}

static const struct arg_def *parse_arguments(struct bytes *line, const char *until, size_t *count, struct arena *arena)
{
    struct arg_def args[MOST_WORDS];
    *count = 0;
    for (struct bytes word; *count < MOST_WORDS && line->len && !bytes_is(word = bytes_cut(line, ' '), until);)
        args[(*count)++] = parse_argument(word);
    return memcpy(ARENA_NEW(arena, struct arg_def, *count), args, *count * sizeof *args);
}

static struct attr parse_default(struct bytes word, struct arena *arena)
{
    struct attr attr = {.key = name_intern(bytes_cut(&word, '=')), .kind = ATTR_TYPE};
    union attr_item *const items = ARENA_NEW(arena, union attr_item, word.len);
    attr.items = items;
    attr.is_list = bytes_starts(word, "[");
    if (attr.is_list)
        word = bytes_at(word.data + 1, word.len - 2);
    if (word.len && !isalpha(word.data[0])) {
        attr.kind = ATTR_INT;
        items[attr.count++].integer = strtoll(name_intern(word)->text, NULL, 10);
    }
    while (attr.kind == ATTR_TYPE && word.len)
        items[attr.count++].type = dtype_named(bytes_cut(&word, ','));
    return attr;
}

static const struct op_def *parse_op(const struct name *name, struct bytes line, struct arena *arena)
{
    struct op_def *const op = ARENA_NEW(arena, struct op_def, 1);
    struct attr *const defaults = ARENA_NEW(arena, struct attr, line.len / strlen(" T=0"));
    size_t count = 0;
    op->name = name;
    op->inputs = parse_arguments(&line, "->", &op->input_count, arena);
    op->outputs = parse_arguments(&line, "|", &op->output_count, arena);
    while (line.len)
        defaults[count++] = parse_default(bytes_cut(&line, ' '), arena);
    op->defaults = attrs_sort(defaults, count);
    return op;
}

static void note_ops(struct map *used, const struct node_def *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        map_put_const(used, map_key(nodes[i].op), nodes[i].op);
}

void op_table_complete(struct graph_def *graph)
{
    struct map used = {0};
    note_ops(&used, graph->nodes.at, graph->nodes.len);
    VEC_EACH (i, &graph->functions)
        note_ops(&used, graph->functions.at[i].nodes, graph->functions.at[i].node_count);
    for (struct bytes rest = op_table(); rest.len;) {
        struct bytes line = bytes_cut(&rest, '\n');
        const struct name *const name = bytes_starts(line, "#") ? NULL : name_find(bytes_cut(&line, ' '));
        if (name && map_get(&used, map_key(name)) && !map_get(&graph->ops, map_key(name)))
            map_put_const(&graph->ops, map_key(name), parse_op(name, line, &graph->arena));
    }
    map_free(&used);
}
