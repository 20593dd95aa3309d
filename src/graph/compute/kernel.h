/* Kernels compute the elements of an op's outputs, once its shape rule has said how many there are.
 *
 * They differ from TensorFlow's only around values that are not finite. A NaN wins a MaxPool, comes first in a TopK and
 * stays in a CumulativeLogsumexp, and an Inf makes a whole row of a Softmax NaN. In an LRN, an Einsum or a transposed
 * convolution, the order of the sums may make a NaN of other elements. A convolution never multiplies its padding. */
#pragma once

#include "graph/shapes/rule.h"

/* Which inputs are a kernel's operands. It reads the others, such as an axis, from the step, as the rule does. */
enum operands {
    OPERANDS_FIRST,
    OPERANDS_NONE,
    OPERANDS_ALL,
    OPERANDS_BUT_FIRST,
    OPERANDS_BUT_LAST,
    OPERANDS_SECOND_HALF,
};

/* What becomes of operands' unknown elements. A kernel need not think about them. */
enum unknowns {
    UNKNOWNS_REFUSED,
    UNKNOWNS_MOVE,   /* the kernel only copies elements, so it is run again to copy which are unknown */
    UNKNOWNS_SPREAD, /* it combines them with `integer` or `real`, and a result is unknown if any of its terms is */
};

/* The work of filling one output. */
struct kernel_call {
    const struct step *step;
    const struct kernel *kernel;
    const struct array *const *operands;
    size_t operand_count;
    struct array *out;     /* zeroed, with the shape that the rule gave */
    size_t index;          /* which output it is */
    struct arena *scratch; /* freed when the call ends; it takes at most a few times the size of inputs and output */
};

struct kernel {
    const char *ops; /* separated by spaces; NULL ends a table */
    /* False if the result cannot be had. It must stay within its arrays whatever their shapes and types are. */
    bool (*run)(const struct kernel_call *call);
    enum operands operands;
    enum unknowns unknowns;
    /* For arithmetic; either may be NULL. A function of one operand gets 0 for the other. */
    bool (*integer)(int64_t a, int64_t b, int64_t *out);
    double (*real)(double a, double b);
    double start; /* of a reduction */
    int variant;  /* its meaning depends on `run` */
    /* `real` for a run of float32 elements. A step is 1, or 0 to repeat one element. May be NULL. */
    void (*floats)(float *out, const float *a, size_t a_step, const float *b, size_t b_step, size_t count);
    /* The multiply-adds that it needs beyond a pass over its inputs and outputs, from shapes alone. May be NULL. */
    double (*work)(const struct step *s);
    bool widens; /* it is given float32 in place of 16-bit floats, so that a sum is rounded only once */
};

extern const struct kernel moving_kernels[], arithmetic_kernels[], shape_kernels[], function_kernels[],
    reduction_kernels[], einsum_kernels[], convolution_kernels[], normalization_kernels[], layout_kernels[],
    resize_kernels[], quantization_kernels[];
/* A later row for an op replaces an earlier one. */
#define FOLDING_TABLES moving_kernels, arithmetic_kernels, shape_kernels
#define KERNEL_TABLES                                                                                                \
    FOLDING_TABLES, function_kernels, reduction_kernels, einsum_kernels, convolution_kernels, normalization_kernels, \
        layout_kernels, resize_kernels, quantization_kernels

/* NULL if the op has none. An op whose rule passes its input on needs none. ResourceGather and its like expect the
 * variable's elements as the value of their handle. */
const struct kernel *kernel_for(const struct node *n);
/* Only the kernels that shape inference may use: they match TensorFlow bit for bit, and take linear time. */
const struct kernel *kernel_for_folding(const struct name *op);

/* Whether each element comes from the elements at that place in the inputs, once they are broadcast. */
bool kernel_is_elementwise(const struct kernel *k);

/* Work is counted in multiply-adds of a matrix product. Reading or writing an element elsewhere costs this many. */
enum { WORK_PER_ELEMENT = 32 };
/* The work for one output of a step whose rule has been applied. It needs no values, and counts an unknown size as 1. A
 * step without a kernel (NULL) costs nothing. */
uint64_t kernel_work(const struct kernel *k, const struct step *s);
/* Computes one output of a step whose rule has been applied, in the step's arena. The caller has checked that the
 * output's shape is known and its size acceptable. NULL if nothing can be said about its elements. */
const struct array *kernel_run(const struct kernel *k, const struct step *s, size_t index);

/* For kernels. */

/* How many elements there are if every unknown size is 1. */
double least_count(struct shape shape);
const struct kernel *kernel_named(const char *op);
/* Runs the op's folding kernel, for a kernel that replaces it for only some types. Both have the same operands. */
bool run_folding_kernel(const struct kernel_call *call);
