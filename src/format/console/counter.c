#include "format/console/counter.h"

#include "base/alloc.h"

int64_t steps_after_epochs(int64_t steps, int64_t epochs, int64_t steps_per_epoch)
{
    const double sum = (double)steps + (double)epochs * (double)steps_per_epoch;
    return (int64_t)CLAMP(sum, 0, (double)LIMIT_CONSOLE_STEP);
}

static bool is_of_batches(const struct counter *c)
{
    return c->kind == COUNTER_BAR || c->kind == COUNTER_BATCH;
}

static void pass_epochs(struct counter *c, int64_t epochs)
{
    const int64_t length = c->total ? c->total : c->value + (c->starts_at_zero ? MAX(c->stride, 1) : 0);
    c->base = steps_after_epochs(c->base, epochs, length);
    c->span = epochs > 0 ? SPAN_EPOCH : c->span;
}

static void start(struct counter *c, const struct count *line)
{
    const struct counter_field *const field = &line->shape->step;
    *c = (struct counter){field->name, .kind = field->kind, .value = line->value, .starts_at_zero = line->value == 0};
    c->span = field->kind == COUNTER_GLOBAL || field->kind == COUNTER_TOTAL ? SPAN_RUN : SPAN_UNKNOWN;
    /* The job was resumed. One that counts its batches from 0 is taken to count its epochs so too. */
    if (is_of_batches(c) && line->epoch > 1 && (line->shape->epoch.kind || line->shape->is_frame))
        c->base = steps_after_epochs(0, line->epoch - !c->starts_at_zero, line->total);
}

static void take_new_epoch(struct counter *c, const struct count *line)
{
    const int64_t moved = line->epoch - c->epoch;
    if (c->span == SPAN_UNKNOWN && moved > 0 && line->value > c->value) {
        c->span = SPAN_RUN;
        c->base = 0;
    } else if (c->span != SPAN_RUN && !(c->restarted_early && moved == 1)) {
        pass_epochs(c, moved);
    }
    c->restarted_early = c->is_in_side_loop = false;
}

/* A bar may skip its last frames. */
static bool has_reached_total(const struct counter *c)
{
    return c->total && c->value + 2 * MAX(c->stride, 1) >= c->total;
}

/* The line has another total: a second loop, or else a new try with other settings. */
static bool is_other_loop(const struct counter *c, const struct count *line)
{
    const bool has_same_label = line->shape->label.len && line->shape->origin == c->label;
    return c->has_metric && (line->has_epoch || line->is_nested || (has_reached_total(c) && !has_same_label));
}

/* Its value has gone back within an epoch. */
static void take_restart(struct counter *c, const struct count *line)
{
    const bool has_ended = has_reached_total(c) || (c->kind == COUNTER_BATCH && !c->total);
    if (!has_ended || !is_of_batches(c) || c->span == SPAN_RUN)
        return;
    c->is_in_side_loop = line->has_epoch && line->value > 0;
    c->restarted_early = line->has_epoch && line->value == 0;
    if (!c->is_in_side_loop)
        pass_epochs(c, 1);
}

bool counter_take(struct counter *c, const struct count *line)
{
    const bool has_other_total = is_of_batches(c) && line->total && c->total && line->total != c->total;
    if (c->kind && c->has_epoch && line->has_epoch && line->epoch != c->epoch)
        take_new_epoch(c, line);
    else if (has_other_total && is_other_loop(c, line))
        return false;
    else if (!c->kind || has_other_total)
        start(c, line);
    else if (line->value < c->value && !c->is_in_side_loop)
        take_restart(c, line);
    if (c->is_in_side_loop)
        return false;
    c->stride = line->value > c->value ? line->value - c->value : c->stride;
    c->restarted_early = c->restarted_early && line->value == 0;
    c->value = line->value;
    c->total = line->total ? line->total : c->total;
    c->epoch = line->epoch;
    c->has_epoch = line->has_epoch;
    c->label = line->shape->origin;
    return true;
}
