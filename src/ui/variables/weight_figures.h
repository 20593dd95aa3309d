/* What the Variables view says of a tensor, or of a module of them. Any thread. */
#pragma once

#include "format/weights.h"

enum movement {
    MOVEMENT_UNKNOWN,
    MOVEMENT_MEASURED,
    MOVEMENT_NEW,        /* the checkpoint before has no such key */
    MOVEMENT_RESHAPED,   /* or has another shape or kind of type for it */
    MOVEMENT_UNREADABLE, /* in the checkpoint before */
};

/* A zeroed one is the sum of no tensors. The reals are over the finite elements. */
struct weight_figures {
    uint64_t parameters, bytes;
    uint32_t tensors, measured, nonfinite, failed; /* all count tensors */
    bool has_nan, has_range;
    enum movement movement;
    double min, max, norm;
    double distance, norm_before; /* from the checkpoint before, and in it */
};

/* Only what the index says. */
struct weight_figures figures_listed(const struct weights_entry *e);
/* Reads and verifies the tensor, and its namesake in `before`, which may be NULL. */
struct weight_figures figures_measure(const struct weights *now, const struct weights_entry *e,
                                      const struct weights *before, const atomic_bool *cancelled);
/* Adds a tensor to a module. Its range and movement count only if it is of floats, as a counter would swamp them. */
void figures_add(struct weight_figures *sum, const struct weight_figures *f, enum dtype type);
/* The distance as a share of the norm before; NaN if it was not measured. */
double figures_moved(const struct weight_figures *f);
