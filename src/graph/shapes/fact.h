/* What is known of a tensor before the graph runs. */
#pragma once

#include "graph/compute/array.h"
#include "graph/graph.h"

/* What is behind a handle: a variable, a queue, a table, or a list of tensors. It has no symbols but `length`, since
 * the elements of a list may come from different rounds of a loop. */
struct contents {
    struct shape declared; /* of the variable, or of every element */
    struct shape written;  /* of the elements put in so far, unless `is_empty` */
    bool is_empty;
    int64_t length;
    const struct node *maker; /* NULL if it is not known */
};

/* A zeroed one means that nothing is known. Everything is borrowed, and never changed. */
struct fact {
    struct shape shape;        /* may have symbols */
    const struct array *value; /* NULL, or of that same shape */
    const struct contents *contents;
};

bool fact_equal(const struct fact *a, const struct fact *b);
/* What is known of a tensor that may be either `a` or `b`. */
struct fact fact_either(const struct fact *a, const struct fact *b, struct arena *arena);
/* Generalises each of a loop's facts so that it also holds for the next iteration. Returns whether any changed. */
bool facts_widen(struct fact *state, const struct fact *next, size_t count, struct arena *arena);
/* Adds what a file states. If the two conflict, only what they agree on is left. */
void fact_add_stated(struct fact *f, struct shape stated, struct arena *arena);

const struct contents *contents_keep(struct contents c, struct arena *arena);
const struct contents *contents_declared(struct dims d, const struct node *maker, struct arena *arena);
/* The shape of the variable, or of an element. Takes NULL. */
struct dims contents_dims(const struct contents *c);
