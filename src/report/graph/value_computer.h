/* The part of --value that computes: it finds the signature that NAME and the feeds belong to, and runs it. */
#pragma once

#include "graph/layers/layers.h"
#include "load/fetch/computation.h"
#include "report/report.h"

/* Serves one graph. Set the first two fields, and zero the rest. */
struct value_computer {
    const struct report *report;
    struct value_query query;
    VEC(struct flat_form) forms;
};

/* A tensor of one of the graph's flat forms. */
struct flat_tensor {
    const struct graph *flat;
    const struct output *tensor; /* NULL if there is none */
};

struct flat_tensor computer_find_tensor(struct value_computer *c, const struct output *tensor);
/* Also by an output's key or a layer's name. */
struct flat_tensor computer_find_name(struct value_computer *c, struct bytes name);
/* As computation_find_value. False, having complained, if a feed is wrong. */
bool computer_compute(const struct value_computer *c, struct flat_tensor target, struct value *v);
void computer_free(struct value_computer *c);

/* Appends the command that was given, with more feeds, as a shell takes it. */
void command_with_feeds(struct buffer *out, const struct report *r, const feed_list *more);
