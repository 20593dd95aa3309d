/* What tftop knows about kinds of op. Code asks for a trait, and never compares an op's name. */
#pragma once

#include "base/arena.h"
#include "base/name.h"
#include "data/dialect.h"

enum op_trait {
    OP_CONSTANT,
    OP_VARIABLE,
    OP_VARIABLE_HANDLE, /* gives a handle to its variable, not the value */
    OP_OLD_VARIABLE,    /* an empty shape means an unknown one */
    OP_READS_VARIABLE,
    OP_ASSIGNS,        /* input 1 to the variable at input 0 */
    OP_RESTORES,       /* takes checkpoint keys at input 1 and slices at input 2 */
    OP_APPLIES_UPDATE, /* an optimizer's step on the variable at input 0 */
    OP_INPUT,          /* may be an input of the model */
    OP_MUST_BE_FED,    /* if it has no inputs */
    OP_PLACEHOLDER,    /* the plain one, which also represents a captured variable */
    OP_ARGUMENT,       /* may represent an argument of a traced function */
    OP_HAS_DEFAULT,
    OP_STATES_SHAPE,   /* of output 0, in the attribute `shape` */
    OP_READS_PIPELINE, /* takes data from an iterator, a queue or a reader */
    OP_RETURNS,        /* input 0 is a result of the model */
    OP_NEVER_RESULT,
    OP_TORCH,
    OP_TORCH_PORT,      /* an input of a PyTorch model or, if it has inputs, an output */
    OP_TORCH_ATTRIBUTE, /* a submodule or a weight */
    OP_WRAPS_LAYERS,    /* represents the result of a Keras model within a model */
    OP_PASSES_ON,       /* output 0 is just input 0 */
    OP_STOPS_GRADIENT,
    OP_REARRANGES, /* changes no element of input 0 */
    OP_CASTS,
    OP_CALLS,    /* passes its inputs, in order, to the function `f` */
    OP_BRANCHES, /* passes its inputs after the first to one of two functions */
    OP_MERGES,   /* output 1 only says which input arrived */
    OP_SWITCHES, /* leads into a branch or a loop's body */
    OP_LOOPS,
    OP_ENTERS_LOOP,
    OP_REPEATS, /* leads back to the start of a loop */
    OP_LEAVES_LOOP,
    OP_STACK, /* gives the handle that the next two take */
    OP_PUSHES,
    OP_POPS,
    OP_STACKS,   /* may be a step in stacking the results of a loop's iterations */
    OP_BOUNDS,   /* gives the least or the greatest element */
    OP_MEASURES, /* depends only on the shape of its inputs */
    OP_ASSERTS,
    OP_CONCATENATES,
    OP_DOES_NOTHING,
    OP_DRAWS_UNIFORM,
    OP_PARSES_EXAMPLE,
    OP_PARSES_SEQUENCE,
    OP_LOGS_SCALAR,
    OP_LOGS_HISTOGRAM,
    OP_LOGS_IMAGE,
    OP_LOGS_AUDIO,
    OP_LOGS_TENSOR,
    OP_TAKES_WRITER, /* a summary op whose first inputs are a writer and a step */
    OP_TAG_IS_NAME,  /* a summary op that logs under its own name */
    OP_FOR_SAVER,    /* this and the next three mark support ops, outside the model itself */
    OP_FOR_SUMMARY,
    OP_FOR_TRAINING,
    OP_FOR_INITIALIZER,
    OP_TRAITS
};

struct op_traits {
    uint64_t bits;
};

/* `cache` starts zeroed, serves one dialect, and keeps its entries in `arena`. Free it with map_free. */
struct op_traits op_traits_in(enum dialect dialect, const struct name *op, struct map *cache, struct arena *arena);
/* The same for TensorFlow's. */
struct op_traits op_traits_of(const struct name *op, struct map *cache, struct arena *arena);

static inline bool op_has(struct op_traits traits, enum op_trait trait)
{
    return (traits.bits >> trait & 1U) != 0;
}
