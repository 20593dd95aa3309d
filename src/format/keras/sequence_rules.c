/* Keras's recurrent layers and attention. */
#include "format/keras/layer_rule.h"

/* Adds the cost of a cell, or of a layer that has one's options, and its states to the results. Returns its width. */
static int64_t add_cell(struct layer_call *c, json_object *cell, int64_t from, size_t *results)
{
    const char *const class = keras_class(cell);
    const bool is_lstm = strcmp(class, "LSTM") == 0 || strcmp(class, "LSTMCell") == 0;
    const bool is_gru = strcmp(class, "GRU") == 0 || strcmp(class, "GRUCell") == 0;
    const bool is_known = is_lstm || is_gru || strcmp(class, "SimpleRNN") == 0 || strcmp(class, "SimpleRNNCell") == 0;
    const int64_t units = is_known ? keras_size(cell, "units") : SIZE_UNKNOWN;
    const int64_t gates = size_multiply(units, is_lstm ? 4 : is_gru ? 3 : 1);
    struct layer_call part = {.layer = cell};
    layer_call_project(&part, positions_in_batch(c->in->dims), size_add(from, units), gates);
    if (is_gru && keras_flag(cell, "reset_after", false) && keras_flag(cell, "use_bias", true))
        part.trainable = size_add(part.trainable, gates); /* a second bias */
    layer_call_add_cost(c, &part);
    for (int i = 0; is_known && i < 1 + is_lstm && *results < MOST_RESULTS; i++)
        c->out[(*results)++] = DIMS(dims_size(c->in->dims, 0), units);
    return units;
}

static void recur(struct layer_call *c)
{
    json_object *const cell = keras_option(c->layer, "cell") ? keras_option(c->layer, "cell") : c->layer;
    json_object *const stack = keras_option(cell, "cells");
    const struct dims input = dims_with_rank(c->in->dims, 3);
    size_t results = keras_flag(c->layer, "return_state", false) ? 1 : MOST_RESULTS;
    int64_t width = input.at[2];
    c->book->steps += json_length(stack);
    for (size_t i = 0; i < MAX(json_length(stack), 1); i++)
        width = add_cell(c, stack ? json_item(stack, i) : cell, width, &results);
    if (width < 0 || keras_flag(c->layer, "time_major", false))
        memset(c->out, 0, sizeof c->out);
    else
        c->out[0] =
            keras_flag(c->layer, "return_sequences", false) ? dims_set(input, 2, width) : DIMS(input.at[0], width);
}

static void append_states(struct layer_call *c, const struct layer_call *part, size_t *results)
{
    for (size_t i = 1; i < MOST_RESULTS && part->out[i].has_rank && *results < MOST_RESULTS; i++)
        c->out[(*results)++] = part->out[i];
}

static void both_ways(struct layer_call *c)
{
    struct layer_call forward;
    layer_rule_apply_inner(c, keras_option(c->layer, "layer"), c->in->dims, &forward);
    struct layer_call backward = forward;
    if (keras_option(c->layer, "backward_layer"))
        layer_rule_apply_inner(c, keras_option(c->layer, "backward_layer"), c->in->dims, &backward);
    layer_call_add_cost(c, &forward);
    layer_call_add_cost(c, &backward);
    size_t results = 1;
    c->out[0] = keras_says(c->layer, "merge_mode", "concat") ? dims_concat(forward.out[0], backward.out[0], -1)
                                                             : forward.out[0];
    if (!keras_option(c->layer, "merge_mode"))
        c->out[results++] = backward.out[0];
    append_states(c, &forward, &results);
    append_states(c, &backward, &results);
}

static void at_each_step(struct layer_call *c)
{
    const int64_t steps = dims_size(c->in->dims, 1);
    struct layer_call inner;
    layer_rule_apply_inner(c, keras_option(c->layer, "layer"), dims_remove(c->in->dims, 1), &inner);
    inner.multiply_adds = size_multiply(inner.multiply_adds, steps);
    layer_call_add_cost(c, &inner);
    c->out[0] = dims_insert(inner.out[0], 1, steps);
    c->dtype = inner.dtype;
}

struct attended {
    struct dims query, value, key;
};

static const struct dims *argument(const struct layer_call *c, size_t position, const char *keyword)
{
    for (size_t i = 0; i < c->in_count; i++)
        if (strcmp(c->in[i].keyword, keyword) == 0)
            return &c->in[i].dims;
    return position < c->in_count && (!*c->in[position].keyword || strcmp(c->in[position].keyword, "inputs") == 0)
               ? &c->in[position].dims
               : NULL;
}

static struct attended attended_by(const struct layer_call *c)
{
    const struct dims *const query = argument(c, 0, "query");
    const struct dims *const value = argument(c, 1, "value");
    const struct dims *const key = argument(c, 2, "key") ? argument(c, 2, "key") : value;
    return query && value ? (struct attended){*query, *value, *key} : (struct attended){0};
}

/* How many pairs of a query and a key there are. Which axes are attended over matters only when there are several. */
static int64_t pairs(const struct attended *a)
{
    return a->query.rank == 3 && a->key.rank == 3 ? size_multiply(positions_in_batch(a->query), a->key.at[1])
                                                  : SIZE_UNKNOWN;
}

static void project_from(struct layer_call *c, struct dims input, int64_t to)
{
    layer_call_project(c, positions_in_batch(input), dims_size(input, -1), to);
}

struct heads {
    int64_t count, key_count, key_width, value_width;
};

static void attend_with_heads(struct layer_call *c, struct heads h)
{
    const struct attended a = attended_by(c);
    json_object *const wanted = keras_option(c->layer, "output_shape");
    const struct dims features = wanted ? keras_dims_or_size(wanted) : DIMS(dims_size(a.query, -1));
    const int64_t joined = size_multiply(h.count, h.value_width);
    project_from(c, a.query, size_multiply(h.count, h.key_width));
    project_from(c, a.key, size_multiply(h.key_count, h.key_width));
    project_from(c, a.value, size_multiply(h.key_count, h.value_width));
    if (keras_flag(c->layer, "use_gate", false))
        project_from(c, a.query, joined);
    layer_call_project(c, positions_in_batch(a.query), joined, dims_product(features));
    c->multiply_adds = size_add(c->multiply_adds,
                                size_multiply(pairs(&a), size_multiply(h.count, size_add(h.key_width, h.value_width))));
    c->out[0] = dims_chain(dims_before(a.query, -1), features);
    if (a.query.rank == 3 && a.key.rank == 3)
        c->out[1] = DIMS(a.query.at[0], h.count, a.query.at[1], a.key.at[1]);
}

static void multi_head(struct layer_call *c)
{
    const int64_t count = keras_size(c->layer, "num_heads");
    const int64_t width = keras_size(c->layer, "key_dim");
    attend_with_heads(c, (struct heads){count, count, width, keras_size_along(c->layer, "value_dim", 0, width)});
}

static void grouped_query(struct layer_call *c)
{
    const int64_t width = keras_size(c->layer, "head_dim");
    attend_with_heads(c, (struct heads){keras_size(c->layer, "num_query_heads"),
                                        keras_size(c->layer, "num_key_value_heads"), width, width});
}

static void attend(struct layer_call *c)
{
    const struct attended a = attended_by(c);
    const bool is_additive = strcmp(keras_class(c->layer), "AdditiveAttention") == 0;
    const int64_t scales = !keras_flag(c->layer, "use_scale", false) ? 0 : is_additive ? dims_size(a.value, -1) : 1;
    c->trainable = size_add(scales, keras_says(c->layer, "score_mode", "concat"));
    c->multiply_adds = size_multiply(pairs(&a), size_add(dims_size(a.key, -1), dims_size(a.value, -1)));
    c->out[0] = dims_set(a.query, -1, dims_size(a.value, -1));
    c->out[1] = dims_set(a.query, -1, dims_size(a.key, -2));
}

const struct layer_rule keras_sequence_rules[] = {
    {"LSTM GRU SimpleRNN", recur, "units"},
    {"RNN", recur, "cell"},
    {"Bidirectional", both_ways, "layer"},
    {"TimeDistributed", at_each_step, "layer", .changes_type = true},
    {"MultiHeadAttention", multi_head, "key_dim"},
    {"GroupQueryAttention GroupedQueryAttention", grouped_query, "head_dim"},
    {"Attention AdditiveAttention", attend, "use_scale"},
    {0},
};
