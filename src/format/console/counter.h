/* One printed counter, such as "step" or a bar, as a number that rises through the whole run. Plain data. */
#pragma once

#include "format/console/shape.h"

enum counter_span { SPAN_UNKNOWN, SPAN_EPOCH, SPAN_RUN };

struct counter {
    uint64_t name, label;
    enum counter_kind kind; /* COUNTER_NONE until it is first read */
    enum counter_span span;
    int64_t value, total; /* as last printed; the total is 0 if none has been */
    int64_t stride;       /* its last rise */
    int64_t base;         /* the steps in earlier epochs */
    int64_t epoch;
    bool has_epoch, starts_at_zero;
    bool restarted_early; /* before the line that names the new epoch */
    bool is_in_side_loop;
    bool has_metric; /* a curve depends on it */
};

/* What one line says. */
struct count {
    const struct line_shape *shape;
    int64_t value, total, epoch;
    bool has_epoch, is_nested;
};

/* False if the line is of another loop, such as a pass over the validation data. */
bool counter_take(struct counter *c, const struct count *line);

static inline int64_t counter_step(const struct counter *c)
{
    return c->base + c->value;
}

/* Whether the number can be a count. The bound keeps sums and products of counts from overflowing. */
static inline bool is_count(double value)
{
    return value >= 0 && value <= LIMIT_CONSOLE_STEP && value == (double)(int64_t)value;
}

/* `epochs` may be negative. The result is within 0 and LIMIT_CONSOLE_STEP. */
int64_t steps_after_epochs(int64_t steps, int64_t epochs, int64_t steps_per_epoch);
