/* What a model expects inside the serialized tf.Examples that it is fed. */
#pragma once

#include "graph/graph.h"

struct feature_spec {
    struct bytes key;
    const char *layout; /* dense, sparse or ragged */
    bool in_sequence;   /* one of a SequenceExample's feature lists */
    enum dtype dtype;
    struct shape shape; /* of one example's values, or one step's */
};

struct example_spec {
    const char *message; /* tf.Example or tf.SequenceExample; NULL if the input feeds no parser */
    VEC(struct feature_spec) features;
    bool cut_short; /* at the limit on effort */
};

/* Follows an input to the ops that parse it. Free `features` afterwards; the rest is the graph's. The inputs of
 * one graph may all lead to the same ops, so they share one count of `*steps`, which starts at 0. */
struct example_spec example_spec_of(const struct graph *g, const struct output *input, size_t *steps);
/* float32 [8], or int64, sparse. */
void feature_spec_describe(struct buffer *out, const struct feature_spec *f);
