#include "format/tfgraph/tfgraph_detect.h"

#include "format/proto/wire.h"

enum { MOST_FIELDS_PASSED = 16, LONGEST_OP = 512 };

static const char *const graph_def_words[] = {"node", "library", "versions", NULL};
static const char *const meta_graph_words[] = {"meta_info_def", "graph_def", NULL};
static const char *const saved_model_words[] = {"saved_model_schema_version", "meta_graphs", NULL};

/* Finds the first field with this number, if it is length-prefixed. It may run past the end of a file cut short. */
static bool find(struct source *source, struct extent within, uint32_t number, struct extent *found)
{
    const uint64_t end = within.offset + within.len;
    for (uint64_t at = within.offset, passed = 0; at < end && passed < MOST_FIELDS_PASSED; passed++) {
        struct wire_field f;
        if (!wire_head_at(source, &at, end, &f) || wire_payload_len(&f) > INT64_MAX / 2)
            return false;
        *found = (struct extent){at, wire_payload_len(&f)};
        if (f.number == number)
            return f.type == WIRE_BYTES;
        at = found->offset + found->len;
    }
    return false;
}

static bool is_printable(struct source *source, struct extent place)
{
    const struct bytes text = source_read(source, place.offset, MIN(place.len, LONGEST_OP));
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    return text.len > 0;
}

/* Its first node has a name and an op. */
static bool is_graph(struct source *source, struct extent graph)
{
    struct extent node;
    struct extent name;
    struct extent op;
    return find(source, graph, 1, &node) && find(source, node, 1, &name) && find(source, node, 2, &op) &&
           is_printable(source, op);
}

static bool is_meta_graph(struct source *source, struct extent meta)
{
    struct extent graph;
    return find(source, meta, 2, &graph) && is_graph(source, graph);
}

static bool is_saved_model(struct source *source, struct extent model)
{
    struct extent inner;
    return !find(source, model, 1, &inner) && find(source, model, 2, &inner) && is_meta_graph(source, inner);
}

/* A small binary graph can hold nothing but text, so only a known first word rules out the binary form. */
static enum match match(struct file_head *head, const char *const *words,
                        bool (*is_binary)(struct source *source, struct extent whole))
{
    if (file_head_opens_with(head, words))
        return MATCH_TEXT;
    if (file_head_opens_with(head, graph_def_words) || file_head_opens_with(head, meta_graph_words) ||
        file_head_opens_with(head, saved_model_words))
        return MATCH_NONE;
    return is_binary(head->source, (struct extent){0, head->source->size}) ? MATCH_BINARY : MATCH_NONE;
}

enum match tfgraph_match_graph_def(struct file_head *head)
{
    return match(head, graph_def_words, is_graph);
}

enum match tfgraph_match_meta_graph(struct file_head *head)
{
    return match(head, meta_graph_words, is_meta_graph);
}

enum match tfgraph_match_saved_model(struct file_head *head)
{
    return match(head, saved_model_words, is_saved_model);
}

bool tfgraph_is_saved_model_path(const char *path)
{
    return bytes_ends(bytes_of(path), "/saved_model.pb") || bytes_ends(bytes_of(path), "/saved_model.pbtxt");
}
