/* What differs between two models, A and B. It borrows from the graphs or checkpoints, which must outlive it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "data/attr.h"
#include "graph/compare/pairing.h"

#include <stdatomic.h>

struct graph;

enum change {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_OP,
    CHANGE_ATTR,
    CHANGE_INPUT,
    CHANGE_SHAPE,
    CHANGE_DTYPE,
    CHANGE_VALUE
};

/* In the order in which they are listed. */
enum difference_group { IN_MODEL, IN_PLUMBING, IN_WEIGHTS };

/* In the order in which they are listed. Only causes are listed unless all are asked for. */
enum difference_role {
    DIFFERENCE_CAUSE,
    DIFFERENCE_CONSEQUENCE, /* of another difference */
    DIFFERENCE_INCIDENTAL,  /* it leaves the model the same, as an optimizer that only one side has does */
};

/* How far a tensor's elements moved. */
struct drift {
    uint64_t changed, count;
    uint64_t nonfinite[SIDES];
    bool nonfinite_changed, is_of_floats;
    /* Over the elements that are finite on both sides; NaN if there are none. */
    double max_abs;
    double relative;       /* the Euclidean norm of B - A, over that of A */
    double distance, size; /* those two norms; 0 if no element changed */
};

struct difference {
    enum change change;
    enum difference_group group;
    struct bytes name;             /* in A, unless it was added */
    struct bytes name_in_b;        /* empty if it is the same */
    struct bytes keys[SIDES];      /* those two in full, for a tensor of a checkpoint; borrowed from its weights */
    const struct name *function;   /* NULL at the top level */
    const struct name *field;      /* may be NULL */
    const struct attr *was[SIDES]; /* what each side has; may be NULL */
    struct drift drift;            /* for CHANGE_VALUE */
    enum difference_role role;
    bool is_training_state; /* such as an optimizer's, which comes after the model's weights */
    uint64_t place;         /* orders a group */
    size_t serial;
};

/* A zeroed one is empty. */
struct differences {
    const atomic_bool *cancelled; /* may be NULL */
    bool has_tolerance;
    double tolerance; /* the relative difference between floats that is accepted, with a change of their type */
    VEC(struct difference) list;
    size_t causes, set_aside; /* how many of the list they are, once it is sorted */
    VEC(const char *) notes;  /* on what was not compared */
    size_t gaps;              /* things that could not be compared; if any, an empty list does not mean equality */
    size_t nodes, tensors;    /* pairs that were compared */
    size_t tolerated;
    double most_tolerated;
    struct arena arena;
    VEC(struct graph *) borrowed_from; /* graphs that the comparison made, and owns */
};

static inline enum difference_role consequence_if(bool is_consequence)
{
    return is_consequence ? DIFFERENCE_CONSEQUENCE : DIFFERENCE_CAUSE;
}

const char *change_name(enum change change);

void differences_add(struct differences *d, struct difference difference);
PRINTF_LIKE(2, 3) void differences_note(struct differences *d, const char *format, ...);
/* Counts something that could not be compared, and notes the first few reasons. */
void differences_gap(struct differences *d, const char *why);
/* Whether it was cancelled, or is full. */
bool differences_stopped(const struct differences *d);
/* Ends a comparison: causes first, in the order in which they run, and then weights by how far they moved. */
void differences_sort(struct differences *d);
void differences_free(struct differences *d);

/* These make values for `was`. */
const struct attr *difference_item(struct differences *d, enum attr_kind kind, union attr_item item);
const struct attr *difference_text(struct differences *d, struct bytes text);
