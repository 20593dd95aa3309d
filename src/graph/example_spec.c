#include "graph/example_spec.h"

#include "base/limits.h"

/* One family of features. Its keys are an attribute in some versions of the op, and inputs in others. */
struct family {
    const char *keys, *types, *shapes, *layout;
    bool in_sequence;
};

static const struct family families[] = {
    {"dense_keys", "Tdense", "dense_shapes", "dense", false},
    {"sparse_keys", "sparse_types", "", "sparse", false},
    {"ragged_keys", "ragged_value_types", "", "ragged", false},
    {"context_dense_keys", "Tcontext_dense", "context_dense_shapes", "dense", false},
    {"context_sparse_keys", "context_sparse_types", "", "sparse", false},
    {"context_ragged_keys", "context_ragged_value_types", "", "ragged", false},
    {"feature_list_dense_keys", "feature_list_dense_types", "feature_list_dense_shapes", "dense", true},
    {"feature_list_sparse_keys", "feature_list_sparse_types", "", "sparse", true},
    {"feature_list_ragged_keys", "feature_list_ragged_value_types", "", "ragged", true},
};

struct search {
    struct example_spec spec;
    size_t steps;
};

static bool charge_steps(struct search *s, size_t steps)
{
    s->steps += steps;
    s->spec.cut_short = s->steps > LIMIT_EXAMPLE_SPEC_STEPS;
    return !s->spec.cut_short;
}

static void add_feature(struct search *s, const struct node *parser, const struct family *f, size_t index,
                        struct bytes key)
{
    enum { KEY_BYTES_TO_A_STEP = 16 };
    if (!charge_steps(s, 1 + key.len / KEY_BYTES_TO_A_STEP))
        return;
    const union attr_item *const type = node_item(parser, f->types, ATTR_TYPE, index);
    const union attr_item *const shape = node_item(parser, f->shapes, ATTR_SHAPE, index);
    VEC_PUSH(&s->spec.features, (struct feature_spec){key, f->layout, f->in_sequence, type ? type->type : DTYPE_UNKNOWN,
                                                      shape ? shape->shape : (struct shape){0}});
}

static void add_family(struct search *s, const struct node *parser, const struct family *f)
{
    size_t index = 0;
    size_t start = 0;
    size_t count = 0;
    for (const union attr_item *key; (key = node_item(parser, f->keys, ATTR_STRING, index)); index++)
        add_feature(s, parser, f, index, key->text);
    if (!node_def_arg_start(parser->def, false, bytes_of(f->keys), &start, &count))
        return;
    for (size_t slot = start; slot < MIN(start + count, parser->input_count) && charge_steps(s, 1); slot++) {
        const struct output *const input = node_input(parser, slot);
        const struct tensor *const keys = input ? node_constant(tensor_origin(input)->node) : NULL;
        if (!keys || !keys->strings)
            add_feature(s, parser, f, index++, bytes_of("?"));
        for (uint64_t i = 0; keys && keys->strings && i < keys->stored && !s->spec.cut_short; i++)
            add_feature(s, parser, f, index++, keys->strings[i]);
    }
}

static const char *message_parsed_by(const struct node *n)
{
    if (node_has(n, OP_PARSES_SEQUENCE))
        return "tf.SequenceExample";
    return node_has(n, OP_PARSES_EXAMPLE) ? "tf.Example" : NULL;
}

static int compare_features(const void *a, const void *b)
{
    const struct feature_spec *const x = a;
    const struct feature_spec *const y = b;
    return x->in_sequence != y->in_sequence ? ORDER(x->in_sequence, y->in_sequence) : natural_compare(x->key, y->key);
}

struct example_spec example_spec_of(const struct graph *g, const struct output *input, size_t *steps)
{
    struct search s = {.steps = *steps};
    struct map seen = {0};
    VEC(const struct node *) pending = {0};
    if (input && input->dtype == DTYPE_STRING)
        VEC_PUSH(&pending, input->node);
    while (pending.len) {
        const struct node *const n = pending.at[--pending.len];
        for (size_t i = 0; i < n->consumer_count && charge_steps(&s, 1); i++) {
            const struct edge *const e = n->consumers[i];
            const struct node *const next = edge_argument(g, e) ? edge_argument(g, e) : e->slot == 0 ? e->to : NULL;
            if (!next || e->is_control || map_get(&seen, map_key(next)))
                continue;
            map_put_const(&seen, map_key(next), next);
            const char *const message = message_parsed_by(next);
            s.spec.message = message ? message : s.spec.message;
            for (size_t f = 0; message && f < COUNT_OF(families); f++)
                add_family(&s, next, &families[f]);
            if (!next->def || node_has(next, OP_REARRANGES) || node_has(next, OP_PASSES_ON))
                VEC_PUSH(&pending, next);
        }
    }
    VEC_SORT(&s.spec.features, compare_features);
    VEC_FREE(&pending);
    map_free(&seen);
    *steps = s.steps;
    return s.spec;
}

void feature_spec_describe(struct buffer *out, const struct feature_spec *f)
{
    buffer_printf(out, "%s ", f->dtype ? dtype_name(f->dtype) : "?");
    if (f->shape.has_rank)
        shape_format(out, f->shape, "?");
    else
        buffer_puts(out, f->layout);
    buffer_repeat(out, " per step", f->in_sequence);
}
