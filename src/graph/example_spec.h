/* What a model expects inside the serialized tf.Examples that it is fed. */
#pragma once

#include "graph/graph.h"

enum presence { PRESENCE_UNKNOWN, PRESENCE_REQUIRED, PRESENCE_OPTIONAL };

struct feature_spec {
    struct bytes key;
    const char *layout; /* dense, sparse or ragged */
    bool in_sequence;   /* one of a SequenceExample's feature lists */
    enum dtype dtype;
    struct shape shape; /* of one example's values, or one step's */
    enum presence presence;
    const struct tensor *fallback; /* the default for a missing feature; may be NULL */
    bool has_key;                  /* false if the key is computed */
    const struct tensor *padding;  /* for a dense feature of any length; may be NULL */
    const struct node *parser;
    size_t position; /* among the parser's features of its layout */
};

struct example_spec {
    const char *message; /* tf.Example or tf.SequenceExample; NULL if the input feeds no parser */
    VEC(struct feature_spec) features;
    bool cut_short; /* the search reached its step limit */
};

/* Follows an input to the ops that parse it. Free `features` afterwards; the rest is the graph's. The inputs of
 * one graph may all lead to the same ops, so they share one count of `*steps`, which starts at 0. */
struct example_spec example_spec_of(const struct graph *g, const struct output *input, size_t *steps);
/* The spec of the main signature, or else of any input, or else of the first parser, as in a graph that reads files. */
struct example_spec example_spec_of_model(const struct graph *g);
/* As in "float32 [8] required", "int64 [] = -1" or "int64 sparse". */
void feature_spec_describe(struct buffer *out, const struct feature_spec *f);
