/* A body as it is compared: without copies, reads of variables, control edges and the saver, and with hashes by which
 * its nodes may be recognised in another. */
#pragma once

#include "graph/compare/pairing.h"
#include "graph/graph.h"

/* One end of an edge. */
struct vertex_link {
    uint32_t vertex; /* UNPAIRED if the edge leads to nothing that is compared */
    uint32_t output, slot;
};

/* What two nodes may have in common. */
enum feature {
    FEATURE_NAME,
    FEATURE_STEM,       /* the name without its numbers */
    FEATURE_KIND,       /* the op; constants and variables are one kind */
    FEATURE_ATTRIBUTES, /* the kind, the attributes, and the types of the weights that it takes */
    FEATURE_ABOVE,      /* the attributes of all that leads to it */
    FEATURE_BELOW,      /* and of all that it leads to */
    FEATURE_SAMPLE,     /* a weight's first elements; set by the matching, and 0 if they say nothing */
    FEATURE_WEIGHTS,    /* the samples of the weights that it takes */
    FEATURES
};

struct vertex {
    const struct node *node;
    struct vertex_link *inputs, *consumers;
    uint32_t input_count, consumer_count;
    uint32_t depth; /* the longest path to it; what only prepares weights is as deep as what takes them */
    bool is_fed;    /* depends on more than weights */
    uint64_t scope; /* a hash of its name up to the last slash, which usually identifies a layer */
    uint64_t features[FEATURES];
};

/* An input or output of a signature, a result of a function, or a copy that nothing takes. */
struct terminal {
    const struct name *name;
    struct vertex_link source;
    bool is_output, is_declared;
    uint32_t position; /* among the outputs, from 1, where callers take those by their order; else 0 */
};

struct skeleton {
    const struct graph *graph;
    const struct body *body;
    struct vertex *vertices; /* in natural order */
    uint32_t *order;         /* inputs first; what is on or after a cycle comes last */
    uint32_t count;
    VEC(struct terminal) terminals;
    struct arena arena;
};

void skeleton_build(struct skeleton *s, const struct graph *g, const struct body *body);
void skeleton_free(struct skeleton *s);

static inline bool node_is_weight(const struct node *n)
{
    return n->is_variable || node_constant(n);
}

/* Of a constant or a variable. */
struct handle weight_type(const struct node *n);
/* Whether it is a constant that reads as an attribute, such as an axis, a shape or an epsilon. */
bool node_is_literal(const struct node *n);
/* The function that the node's op itself names; NULL if it names none. */
const struct body *function_named_by(const struct graph *g, const struct node *n);
