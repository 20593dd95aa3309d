#include "graph/example_spec.h"

#include "base/human.h"
#include "base/limits.h"
#include "graph/inline.h"

/* One family of features. Its keys are an attribute in some versions of the op, and inputs in others. */
struct family {
    const char *keys, *types, *shapes, *layout;
    bool in_sequence;
    const char *defaults;
};

static const struct family families[] = {
    {"dense_keys", "Tdense", "dense_shapes", "dense", false, "dense_defaults"},
    {"sparse_keys", "sparse_types", "", "sparse", false},
    {"ragged_keys", "ragged_value_types", "", "ragged", false},
    {"context_dense_keys", "Tcontext_dense", "context_dense_shapes", "dense", false, "context_dense_defaults"},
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

/* The constant at one place of a named input, whatever shape it has been given since; NULL if it is computed. */
static const struct tensor *constant_argument(const struct node *parser, const char *arg, size_t index)
{
    enum { MOST_RESHAPES = 4 };
    size_t start;
    size_t count;
    const bool exists = node_def_arg_start(parser->def, false, bytes_of(arg), &start, &count) && index < count;
    const struct output *tensor = exists ? node_input(parser, start + index) : NULL;
    for (int i = 0; tensor && i < MOST_RESHAPES && node_is(tensor_origin(tensor)->node, "Reshape"); i++)
        tensor = node_input(tensor_origin(tensor)->node, 0);
    const struct tensor *const constant = tensor ? node_constant(tensor_origin(tensor)->node) : NULL;
    return constant && tensor_is_at_hand(constant) ? constant : NULL;
}

/* Which feature lists are optional is given as a flag for each, or else as a list of their keys. */
static enum presence presence_of_list(struct search *s, const struct node *parser, size_t index, struct bytes key)
{
    static const char arg[] = "feature_list_dense_missing_assumed_empty";
    const struct attr *const listed = node_def_attr(parser->def, arg);
    const struct tensor *const given = constant_argument(parser, arg, 0);
    if (given && given->dtype == DTYPE_BOOL && index < given->count)
        return number_real(tensor_number(given, index)) != 0 ? PRESENCE_OPTIONAL : PRESENCE_REQUIRED;
    const size_t count = given && given->strings                 ? given->stored
                         : listed && listed->kind == ATTR_STRING ? listed->count
                                                                 : 0;
    if ((!given && !listed) || !charge_steps(s, count))
        return PRESENCE_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        if (bytes_equal(key, given && given->strings ? given->strings[i] : listed->items[i].text))
            return PRESENCE_OPTIONAL;
    return PRESENCE_REQUIRED;
}

/* `key` is NULL if it is computed. */
static void add_feature(struct search *s, const struct node *parser, const struct family *f, size_t index,
                        const struct bytes *key)
{
    enum { KEY_BYTES_TO_A_STEP = 16 };
    if (!charge_steps(s, 1 + (key ? key->len / KEY_BYTES_TO_A_STEP : 0)))
        return;
    const union attr_item *const type = node_item(parser, f->types, ATTR_TYPE, index);
    const union attr_item *const shape = node_item(parser, f->shapes, ATTR_SHAPE, index);
    struct feature_spec spec = {key ? *key : bytes_of("?"),
                                f->layout,
                                f->in_sequence,
                                type ? type->type : DTYPE_UNKNOWN,
                                shape ? shape->shape : (struct shape){0},
                                PRESENCE_OPTIONAL,
                                .has_key = key != NULL,
                                .parser = parser,
                                .position = index};
    /* With an unknown first size the default only pads, and any number of values will do. */
    if (f->defaults && !(spec.shape.rank && spec.shape.sizes[0] < 0)) {
        const struct tensor *const fallback = constant_argument(parser, f->defaults, index);
        spec.presence = !fallback ? PRESENCE_UNKNOWN : fallback->count ? PRESENCE_OPTIONAL : PRESENCE_REQUIRED;
        spec.fallback = fallback && fallback->count ? fallback : NULL;
    } else if (f->defaults) {
        spec.padding = constant_argument(parser, f->defaults, index);
    } else if (f->in_sequence && f->shapes[0]) {
        spec.presence = presence_of_list(s, parser, index, spec.key);
    }
    VEC_PUSH(&s->spec.features, spec);
}

static void add_family(struct search *s, const struct node *parser, const struct family *f)
{
    size_t index = 0;
    size_t start = 0;
    size_t count = 0;
    for (const union attr_item *key; (key = node_item(parser, f->keys, ATTR_STRING, index)); index++)
        add_feature(s, parser, f, index, &key->text);
    if (!node_def_arg_start(parser->def, false, bytes_of(f->keys), &start, &count))
        return;
    for (size_t slot = start; slot < MIN(start + count, parser->input_count) && charge_steps(s, 1); slot++) {
        const struct output *const input = node_input(parser, slot);
        const struct tensor *const keys = input ? node_constant(tensor_origin(input)->node) : NULL;
        if (!keys || !keys->strings)
            add_feature(s, parser, f, index++, NULL);
        for (uint64_t i = 0; keys && keys->strings && i < keys->stored && !s->spec.cut_short; i++)
            add_feature(s, parser, f, index++, &keys->strings[i]);
    }
}

static const char *message_parsed_by(const struct node *n)
{
    if (node_has(n, OP_PARSES_SEQUENCE))
        return "tf.SequenceExample";
    return node_has(n, OP_PARSES_EXAMPLE) ? "tf.Example" : NULL;
}

static void add_parser(struct search *s, const struct node *n)
{
    const char *const message = message_parsed_by(n);
    s->spec.message = message ? message : s->spec.message;
    for (size_t f = 0; message && f < COUNT_OF(families); f++)
        add_family(s, n, &families[f]);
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
            add_parser(&s, next);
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

struct example_spec example_spec_of_model(const struct graph *g)
{
    const struct name *const served = graph_main_signature(g);
    struct search s = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < g->ports.len && !s.spec.message; i++) {
            const struct port *const port = &g->ports.at[i];
            if (!port->def.is_output && (port->def.signature == served) == (pass == 0))
                s.spec = example_spec_of(g, port->item.tensor, &s.steps);
        }
    }
    for (const struct body *body = g->bodies; body < g->bodies + g->body_count; body++)
        for (size_t i = 0; i < body->node_count && !s.spec.message; i++)
            add_parser(&s, &body->nodes[i]);
    VEC_SORT(&s.spec.features, compare_features);
    return s.spec;
}

static void describe_default(struct buffer *out, const struct tensor *t)
{
    enum { MOST_SHOWN = 4, MOST_BYTES = 40 };
    buffer_puts(out, t->count > 1 ? " = [" : " = ");
    for (uint64_t i = 0; i < MIN(t->count, MOST_SHOWN); i++) {
        const struct bytes text = t->strings ? tensor_string(t, i) : bytes_of("");
        buffer_repeat(out, ", ", i > 0);
        if (t->dtype == DTYPE_STRING)
            buffer_printf(out, "\"%.*s\"", (int)MIN(text.len, MOST_BYTES), text.len ? (const char *)text.data : "");
        else
            buffer_puts(out, human_exact(tensor_number(t, i)).text);
    }
    buffer_puts(out, t->count > MOST_SHOWN ? ", ...]" : t->count > 1 ? "]" : "");
}

void feature_spec_describe(struct buffer *out, const struct feature_spec *f)
{
    buffer_printf(out, "%s ", f->dtype ? dtype_name(f->dtype) : "?");
    if (f->shape.has_rank)
        shape_format(out, f->shape, "?");
    else
        buffer_puts(out, f->layout);
    buffer_repeat(out, " per step", f->in_sequence);
    buffer_repeat(out, " required", f->presence == PRESENCE_REQUIRED);
    if (f->fallback)
        describe_default(out, f->fallback);
}
