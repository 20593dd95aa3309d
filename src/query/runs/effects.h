/* How much of a metric's variance over the runs each hyperparameter explains, taken one at a time. */
#pragma once

#include "query/runs/run_table.h"

enum effect_verdict { EFFECT_CLEAR, EFFECT_MAY_BE_CHANCE, EFFECT_TOO_FEW_RUNS, EFFECT_NO_VARIANCE };

struct effect {
    const struct name *name;
    enum effect_verdict verdict;
    double explained;        /* omega squared, from 0 to 1; NaN if it cannot be estimated */
    struct datum best_value; /* the value with the best mean; for a range, the value of its best run */
    size_t runs, values;
    bool by_ranges;          /* there are too many values to take each alone */
    const struct name *twin; /* another hyperparameter that partitions the runs identically; may be NULL */
    uint64_t division;       /* a hash of that partition */
};

/* A zeroed one is empty. The runs must last until it is finished. */
struct effects {
    struct run_field metric;
    VEC(struct effect_sample) samples;
    size_t runs, diverged, live; /* runs counted, runs left out as not finite, and counted runs still going */
    size_t stopped;              /* runs left out for dying early */
    VEC(struct pending_hparam) pending;
    VEC(struct effect) ranked; /* strongest first, once it is finished */
};

/* `hparams` are those that differ. `now` is Unix time. */
void effects_start(struct effects *e, const struct run_table *t, const name_list *hparams, struct run_field metric,
                   double now);
/* Works until it is finished, which it returns, or until a clock_steady deadline. */
bool effects_continue(struct effects *e, double deadline);
void effects_free(struct effects *e);

/* Appends what the reader should know of an effect, if anything. */
void effect_note(struct buffer *out, const struct effect *effect);
