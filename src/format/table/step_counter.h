/* Turns the steps and epochs in a table's rows into steps that go on rising when each epoch starts them again. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As a row gives them. */
struct row_place {
    int64_t step, epoch;
    bool has_epoch;
};

/* A zeroed one has seen no row. */
struct step_counter {
    struct row_place first, last;
    int64_t stride;
    int64_t offset, epoch_steps; /* 0 unless the steps start again */
    bool has_row, has_advanced;
    bool has_long_epoch; /* one with several rows */
};

enum step_move {
    MOVE_FIRST,
    MOVE_NONE,
    MOVE_ON,
    MOVE_BACK,
    MOVE_UNCOUNTED, /* the epoch went on, and the step is not a counter: it may be an episode's length */
};

/* How a row at that place would move it. */
enum step_move step_counter_compare(const struct step_counter *c, struct row_place place);
/* Returns the row's step. */
int64_t step_counter_take(struct step_counter *c, struct row_place place);

static inline int64_t steps_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t step_counter_last(const struct step_counter *c)
{
    return steps_add(c->offset, c->last.step);
}

/* False for a value that cannot be a step. */
bool step_from_real(double value, int64_t *out);
