/* The ops of a body that some of its tensors need, in an order in which they can run. */
#pragma once

#include "graph/evaluate/evaluate.h"

#define NO_SLOT UINT32_MAX

/* Every tensor has a slot. Those of the feeds come first. */
struct planned_op {
    const struct node *node; /* NULL for the step that hands over the next target */
    const uint32_t *inputs;  /* slots; after `input_count` come the gates */
    uint32_t input_count;
    uint32_t gate_count; /* tensors that only say whether the op's branch is taken */
    uint32_t first_output;
};

struct evaluation_plan {
    VEC(struct planned_op) ops;
    VEC(uint32_t) uses; /* how often each slot is read */
    output_list missing;
    struct arena arena;
};

/* A target may be NULL. */
struct evaluation_plan plan_make(const struct body *body, const struct output *const *targets, size_t target_count,
                                 const struct fed *feeds, size_t feed_count);
void plan_free(struct evaluation_plan *p);
