/* Lists the differences between two bodies. */
#pragma once

#include "graph/compare/compare.h"

struct body_pair {
    const struct body *body[SIDES];
    uint32_t depth; /* of the top-level node that leads to them */
};

/* The comparison of two graphs, as it goes from one pair of bodies to the next. */
struct graph_comparison {
    struct differences *out;
    struct tensor_source *source;
    const struct graph *flat[SIDES];
    bool lists_trainable; /* both files do */
    VEC(struct body_pair) pending;
    struct map queued;   /* pairs of bodies, by the hash of their addresses */
    struct map examined; /* pairs of the files' own nodes, likewise */
    uint64_t steps;      /* towards LIMIT_COMPARISON_STEPS */
};

/* Each pair is compared once. Does nothing if a body is NULL. */
void comparison_queue(struct graph_comparison *c, struct body_pair pair);
/* Queues the functions that their nodes use. */
void compare_bodies(struct graph_comparison *c, struct body_pair pair);

/* Whether it was cancelled, or has come to a limit. */
bool comparison_stopped(const struct graph_comparison *c);
