/* Computing tensors of a graph in a file, from feeds as the user writes them and the weights that go with it. It all
 * blocks, and one thread uses a computation at a time. */
#pragma once

#include "graph/evaluate/evaluate.h"
#include "load/fetch/value_lookup.h"

/* Set the first three fields, and zero the rest. */
struct computation {
    struct value_query query;     /* its item is not used */
    const atomic_bool *cancelled; /* may be NULL */
    const struct graph *flat;     /* the query's graph with its calls inlined; borrowed */

    VEC(struct fed) feeds;
    struct arena arena;
    struct value checkpoint, weight;
};

/* A tensor of the flat graph by its name, its key in a signature, or its name inside a function. NULL if none. */
const struct output *flat_tensor_named(const struct graph *flat, struct bytes name);
/* The first tensor of the flat graph that corresponds to a tensor of the original graph. */
const struct output *flat_tensor_for(const struct graph *flat, const struct output *tensor);

/* Takes INPUT=VALUE. */
bool computation_feed(struct computation *c, const char *feed, struct error *err);
/* Takes any number of them, with spaces between. */
bool computation_feed_line(struct computation *c, const char *line, struct error *err);
/* Appends INPUT=VALUE for each input that the targets still need, for the caller to free. False if they would be
 * refused even so. */

bool computation_propose(struct computation *c, const struct output *const *targets, size_t count, feed_list *out,
                         struct error *err);

typedef void outcome_taker(void *context, size_t target, const struct outcome *outcome);
/* False if it is past a limit, which is found out before the work as far as can be, or is cancelled. */
bool computation_run(struct computation *c, const struct output *const *targets, size_t count, outcome_taker *take,
                     void *context, struct error *err);
/* Makes the value VALUE_COMPUTED, or else gives it an obstacle or the feeds that it lacks. A stored value that no feed
 * affects is left as it is. */
void computation_find_value(struct computation *c, const struct output *target, struct value *v);
void computation_free(struct computation *c);
