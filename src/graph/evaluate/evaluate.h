/* Computes tensors of a graph, forwards, by running only the ops that they need. It opens no file and changes no
 * variable. Any thread may evaluate. */
#pragma once

#include "graph/graph.h"

#include <stdatomic.h>

struct array;

struct fed {
    const struct output *tensor; /* of the top level */
    const struct array *value;
};

/* Where a tensor's NaN or infinity comes from. */
struct culprit {
    const struct node *node;
    const char *text; /* names the op, the element and what it was made from */
    bool has_nan;
    const struct culprit *earlier; /* the source of the infinity that became this NaN; may be NULL */
};

/* The result for one target. It is valid only during the `deliver` call. */
struct outcome {
    const struct array *value;     /* NULL if it was refused, and perhaps in a rehearsal */
    const struct culprit *culprit; /* NULL if all is finite */
    const char *refusal;           /* why it could not be computed, or NULL */
    const struct output *wanting;  /* the top-level tensor that has no kernel, if that caused the refusal */
};

struct evaluation {
    const struct graph *graph; /* from graph_inline, unless it is flat already */
    const struct output *const *targets;
    size_t target_count;
    const struct fed *feeds;
    size_t feed_count;
    uint64_t most_bytes, most_work;
    const atomic_bool *cancelled; /* may be NULL */

    /* Gives the elements of a variable, or of a constant that is not in memory. They last until the next call. */
    bool (*open_weight)(void *context, const struct node *n, struct tensor *out, struct error *err);
    /* Called for each target in turn. */
    void (*deliver)(void *context, size_t target, const struct outcome *outcome);
    void *context;
};

typedef VEC(const struct output *) output_list;

/* Appends the inputs that the targets need and that are not fed, and the fed tensors that they use. */
void evaluation_inputs(const struct evaluation *e, output_list *missing, output_list *used);
/* A dry run: uses shapes in place of all but the smallest tensors, and so finds most refusals cheaply. False if the
 * evaluation exceeds a limit, or is cancelled. */
bool evaluation_rehearse(const struct evaluation *e, struct error *err);
/* The same with values. Limits are checked again before each op, since some sizes depend on values. */
bool evaluation_run(const struct evaluation *e, struct error *err);

/* The type of what may be fed for a tensor, which for a variable's handle is that of the variable. */
struct handle fed_type(const struct output *tensor);
/* Appends a sentence or two. */
void culprit_explain(struct buffer *out, const struct culprit *why);

/* Of the elements other than NaN. False if there are none. */
bool outcome_range(const struct outcome *outcome, double *least, double *most);
