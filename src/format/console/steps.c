#include "format/console/steps.h"

#include "base/alloc.h"

#include <math.h>

/* -1 if it is no count. */
static inline int64_t count_in(const struct lexed_line *line, number_ref ref, double scale)
{
    if (!ref)
        return 0;
    const double value = scale == 1 ? line_number(line, ref) : round(line_number(line, ref) * scale);
    return is_count(value) ? (int64_t)value : -1;
}

static int64_t current_epoch(const struct step_tracker *t)
{
    return t->epoch.offset + t->epoch.value;
}

/* Returns whether the line has an epoch. */
static bool take_epoch(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line)
{
    struct epoch_count *const e = &t->epoch;
    if (s->fold.kind) {
        const double fold = line_number(line, s->fold.value);
        e->has_new_fold = e->has_new_fold || (e->is_known && fold != e->fold);
        e->fold = fold;
    }
    const int64_t value = s->epoch.kind ? count_in(line, s->epoch.value, 1) : -1;
    if (value < 0)
        return false;
    if (e->has_new_fold && value <= e->value) {
        e->offset = steps_after_epochs(e->offset, 1, e->value + 1 - value);
        e->has_folds = true;
    }
    e->has_new_fold = false;
    e->has_changed = e->has_changed || (e->is_known && value != e->value);
    e->first = e->is_known ? MIN(e->first, value) : value;
    e->value = value;
    e->total = s->epoch.total ? MAX(count_in(line, s->epoch.total, 1), 0) : e->total;
    e->is_known = true;
    e->are_episodes = s->counts_episodes;
    return true;
}

static struct count count_of(const struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line)
{
    return (struct count){s,
                          count_in(line, s->step.value, s->step.scale),
                          MAX(count_in(line, s->step.total, 1), 0),
                          current_epoch(t),
                          t->epoch.is_known,
                          line->is_nested};
}

/* A counter that no curve depends on gives way to a new one. */
static size_t counter_for(struct step_tracker *t, uint64_t name)
{
    size_t spare = t->main ? 0 : 1;
    for (size_t i = TRACKED_COUNTERS; i-- > 0;) {
        if (t->counters[i].kind && t->counters[i].name == name)
            return i;
        spare = i != t->main && !t->counters[i].has_metric && t->counters[spare].kind ? i : spare;
    }
    t->counters[spare] = (struct counter){0};
    return spare;
}

/* Whether a validation line counts its own batches, and not the steps of training. */
static bool counts_own_batches(const struct step_tracker *t, const struct count *count)
{
    const struct counter *const main = &t->counters[t->main];
    const enum counter_kind kind = count->shape->step.kind;
    if (!count->shape->phase || kind == COUNTER_GLOBAL || kind == COUNTER_TOTAL)
        return false;
    if (kind == COUNTER_BAR || kind == COUNTER_BATCH)
        return true;
    if (t->axis != AXIS_STEPS)
        return t->epoch.is_known && count->total;
    if (count->total && main->total)
        return count->total != main->total || main->base;
    return count->value < t->step && kind != COUNTER_GUESS;
}

bool steps_take_heading(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line)
{
    const bool has_epoch = s->step.kind != COUNTER_GLOBAL && take_epoch(t, s, line);
    t->heading = has_epoch ? AXIS_EPOCHS : t->heading;
    const struct count count = count_of(t, s, line);
    if (!s->step.kind || s->is_frame || count.value < 0 || counts_own_batches(t, &count) ||
        (s->step.kind == COUNTER_BAR && !has_epoch) || (t->axis && s->step.name != t->counters[t->main].name))
        return has_epoch;
    const size_t index = counter_for(t, s->step.name);
    if (!counter_take(&t->counters[index], &count))
        return has_epoch;
    t->main = index;
    t->step = counter_step(&t->counters[index]);
    t->step_comes_first = s->step.value < s->epoch.value;
    t->heading = AXIS_STEPS;
    return true;
}

bool steps_take_bar(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line)
{
    const struct count count = count_of(t, s, line);
    return s->step.kind == COUNTER_BAR && !s->phase && !line->is_nested && count.value >= 0 &&
           counter_take(&t->bar, &count);
}

static struct place position(const struct step_tracker *t, enum placing how)
{
    switch (t->axis ? t->axis : t->heading) {
    case AXIS_STEPS:
        return (struct place){how, t->step};
    case AXIS_EPOCHS:
        return (struct place){how, current_epoch(t)};
    case AXIS_BAR:
    case AXIS_LINES:
        return (struct place){how, t->paced_step};
    case AXIS_NONE:
        break;
    }
    return (struct place){PLACED_BY_GUESS, t->paced_step};
}

/* Values go where the tracker is, and a metric among them fixes what its steps count. */
static struct place borrow(struct step_tracker *t, const struct line_shape *s, enum placing how)
{
    if (s->has_metric && !t->axis) {
        t->axis = t->heading;
        t->counters[t->main].has_metric = t->axis == AXIS_STEPS;
    }
    return position(t, how);
}

static struct place place_by_step(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line)
{
    const struct count count = count_of(t, s, line);
    if (count.value < 0)
        return (struct place){PLACED_NOWHERE};
    if (counts_own_batches(t, &count))
        return borrow(t, s, PLACED_ASIDE);
    const size_t index = counter_for(t, s->step.name);
    struct counter *const c = &t->counters[index];
    if (!counter_take(c, &count))
        return borrow(t, s, PLACED_ASIDE);
    c->has_metric = c->has_metric || s->has_metric;
    /* One stray step does not take over from epochs. */
    if (s->has_metric ? t->axis != AXIS_EPOCHS || c->stride || c->base
                      : !t->axis || (t->axis == AXIS_STEPS && index == t->main)) {
        t->main = index;
        t->step = counter_step(c);
        t->step_comes_first = s->step.value < s->epoch.value;
        t->heading = AXIS_STEPS;
        t->axis = s->has_metric ? AXIS_STEPS : t->axis;
    }
    return (struct place){PLACED_BY_ITSELF, counter_step(c)};
}

/* Whether it is the kind of line that is printed once for each step that is logged. */
static bool sets_pace(struct step_tracker *t, const struct line_shape *s)
{
    for (size_t i = 0; !s->phase && i < s->value_count; i++) {
        const struct value_field *const v = &s->values[i];
        if (!v->is_metric || v->phase)
            continue;
        if (!t->pace_key && (s->epoch.kind || (v->is_real && metric_is_loss(v->name))))
            t->pace_key = v->key;
        if (v->key == t->pace_key)
            return true;
    }
    return false;
}

static struct place place_by_count(struct step_tracker *t, const struct line_shape *s)
{
    t->paced_step = ++t->line_count;
    t->axis = s->epoch.kind ? AXIS_LINES : t->axis;
    return position(t, PLACED_BY_OTHERS);
}

struct place steps_place_at(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line,
                            int64_t step)
{
    /* The epoch may have only two decimals. */
    static const double rounding = 0.011;
    static const double unevenness = 0.05;
    const double epoch = line_number(line, s->epoch.value);
    if (!sets_pace(t, s))
        return t->axis == AXIS_BAR ? (struct place){PLACED_BY_OTHERS, MAX(step, t->paced_step)}
                                   : (struct place){PLACED_BY_OTHERS, step};
    const double growth = (double)step / (double)t->paced_step;
    const bool keeps_pace = !s->epoch.kind || step < t->paced_step || !t->paced_step ||
                            fabs(epoch - t->paced_epoch * growth) <= rounding * (1 + growth) + unevenness * epoch;
    if (t->axis && (t->axis != AXIS_BAR || step == t->paced_step || !keeps_pace))
        return (struct place){PLACED_WRONGLY};
    t->axis = AXIS_BAR;
    t->bar.has_metric = true;
    t->paced_step = step;
    t->paced_epoch = epoch;
    return (struct place){PLACED_BY_OTHERS, step};
}

static struct place place_by_loose_epoch(struct step_tracker *t, const struct line_shape *s,
                                         const struct lexed_line *line, bool numbers_lines)
{
    if (t->axis == AXIS_STEPS || !sets_pace(t, s))
        return position(t, PLACED_BY_OTHERS);
    if (numbers_lines)
        return place_by_count(t, s);
    const struct epoch_count before = t->epoch;
    if (t->axis == AXIS_BAR || !take_epoch(t, s, line) || (t->axis && t->epoch.value == before.value))
        return (struct place){PLACED_WRONGLY};
    t->axis = AXIS_EPOCHS;
    return position(t, PLACED_BY_ITSELF);
}

struct place steps_place(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line,
                         bool numbers_lines)
{
    if (line_has_loose_epoch(s, line))
        return place_by_loose_epoch(t, s, line, numbers_lines);
    /* An epoch beside a global step says nothing of other lines' steps. */
    const bool has_epoch = s->step.kind != COUNTER_GLOBAL && take_epoch(t, s, line);
    t->heading = has_epoch && !s->step.kind ? AXIS_EPOCHS : t->heading;
    if (s->step.kind) {
        t->heading = has_epoch && !t->heading ? AXIS_EPOCHS : t->heading;
        return place_by_step(t, s, line);
    }
    const bool has_steps = t->axis == AXIS_STEPS &&
                           (t->counters[t->main].stride || t->counters[t->main].base || t->counters[t->main].total);
    if (has_epoch && !has_steps && s->has_metric && !s->phase)
        t->axis = AXIS_EPOCHS;
    if (t->axis >= AXIS_EPOCHS || (!t->axis && t->heading))
        return borrow(t, s, has_epoch ? PLACED_BY_ITSELF : PLACED_BY_OTHERS);
    if (t->bar.kind && !numbers_lines && s->has_metric && (t->axis == AXIS_BAR || sets_pace(t, s)))
        return steps_place_at(t, s, line, counter_step(&t->bar));
    return t->axis != AXIS_LINES && sets_pace(t, s) ? place_by_count(t, s) : position(t, PLACED_BY_OTHERS);
}

/* 0 if it is not known. Some loops count from 0 and print the last index as the total, as in 0/99. */
static int64_t planned_epochs(const struct epoch_count *e)
{
    return e->has_folds ? 0 : e->total + (e->first == 0 && e->total % 5 == 4);
}

static int64_t planned_steps(const struct step_tracker *t, const struct counter *c)
{
    const struct epoch_count *const e = &t->epoch;
    /* A lone "epoch: 100" is a setting. */
    const bool has_epochs = e->is_known && (e->total || e->has_changed || e->first <= 1 || c->base);
    if (c->span == SPAN_RUN || (c->span == SPAN_UNKNOWN && (!has_epochs || t->step_comes_first)))
        return c->total;
    const int64_t epochs = has_epochs ? planned_epochs(e) : 0;
    const int64_t epochs_left = epochs - (c->epoch - e->offset) + (e->first != 0);
    return epochs && c->total && epochs_left > 0 ? steps_after_epochs(c->base, epochs_left, c->total) : 0;
}

void steps_report(const struct step_tracker *t, struct log_facts *facts)
{
    const enum axis axis = t->axis ? t->axis : t->heading;
    if (axis == AXIS_EPOCHS) {
        facts->unit = t->epoch.are_episodes && !t->epoch.total ? UNIT_OTHER : UNIT_EPOCHS;
        facts->planned_steps = planned_epochs(&t->epoch);
    } else if (axis == AXIS_STEPS || axis == AXIS_BAR) {
        facts->unit = UNIT_STEPS;
        facts->planned_steps = planned_steps(t, axis == AXIS_BAR ? &t->bar : &t->counters[t->main]);
    } else {
        facts->unit = UNIT_OTHER;
    }
}
