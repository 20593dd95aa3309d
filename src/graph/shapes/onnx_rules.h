/* What the rules for ONNX's ops share. Many parameters are attributes in early versions of an op and inputs in later
 * ones, so a rule uses whichever the node has. */
#pragma once

#include "graph/shapes/rule.h"

#define MS "com.microsoft::"

extern const struct rule onnx_array_rules[], onnx_math_rules[], onnx_network_rules[], onnx_flow_rules[];

/* Whether an optional input is given. */
static inline bool has_input(const struct step *s, size_t slot)
{
    return slot < s->node->input_count && s->node->inputs[slot].written.len;
}

/* From the input if it is given, and else from the attribute. Empty if neither is. */
static inline struct integers given_integers(const struct step *s, size_t slot, const char *key)
{
    return has_input(s, slot) ? in_integers(s, slot) : attr_integers(s->node, key);
}

/* The axes that the other attributes refer to: those given, or else all. */
static inline struct integers given_axes(const struct step *s, size_t slot, int rank)
{
    struct integers axes = given_integers(s, slot, "axes");
    if (!has_input(s, slot) && !attr_length(s->node, "axes"))
        for (; axes.count < rank; axes.count++)
            axes.at[axes.count] = axes.count;
    return axes;
}

/* onnx_array.c. A slice up to a named size gets a name such as min(seq,512). */
bool size_is_capped(int64_t size, int64_t uncapped);
/* Gives an output a value whose elements are all unknown; NULL if it is too large to be worth one. */
struct array *give_value(const struct step *s, size_t index);
/* Sets an element to a size, which may be a symbol. */
void put_size(struct array *a, size_t index, int64_t size);
