/* Feeds for an input that takes serialized Examples. The evaluator runs no parser, so they are parsed here, and what
 * the parser would give is fed in its place. */
#pragma once

#include "graph/evaluate/evaluate.h"
#include "graph/example_spec.h"

typedef VEC(struct fed) fed_list;

/* Whether the VALUE is one for example_feed_read: features as JSON, bytes as Python prints them, or a file. */
bool example_feed_takes(const char *value);
/* Gives a vector of strings, or a scalar if `wanted` is one. Blocks if it names a file. NULL if it is bad. */
const struct array *example_feed_read(const char *value, const struct example_spec *spec, struct shape wanted,
                                      struct arena *arena, struct error *err);
/* Appends the outputs of the parsers. False if an Example does not fit the features that the model expects. */
bool example_feed_parse(const struct array *serialized, const struct example_spec *spec, fed_list *out,
                        struct arena *arena, struct error *err);
