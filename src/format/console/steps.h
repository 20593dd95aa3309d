/* Decides at which step each line of one writer was printed. Plain data; a zeroed one has seen no line. */
#pragma once

#include "format/console/counter.h"

/* What the steps of a log count. */
enum axis {
    AXIS_NONE,
    AXIS_LINES, /* there is no counter, so the lines are numbered */
    AXIS_BAR,   /* the only counter is a bar that shows no values */
    AXIS_EPOCHS,
    AXIS_STEPS,
};

enum { TRACKED_COUNTERS = 4 };

struct epoch_count {
    int64_t value, total, first;
    int64_t offset; /* the epochs of earlier folds */
    double fold;
    bool is_known, has_changed, has_folds, has_new_fold, are_episodes;
};

struct step_tracker {
    enum axis axis;    /* fixed by the lines with metrics */
    enum axis heading; /* the kind of the latest counter, which serves until then */
    struct counter counters[TRACKED_COUNTERS];
    size_t main; /* the counter that `step` is from */
    int64_t step;
    bool step_comes_first; /* in a line that has the epoch too, which suggests that its total is the run's */
    struct epoch_count epoch;
    struct counter bar;

    /* For lines without a counter: those with this key as their first metric each need a step of their own. */
    uint64_t pace_key;
    int64_t line_count, paced_step;
    double paced_epoch;
};

enum placing {
    PLACED_NOWHERE,
    PLACED_BY_GUESS, /* before any counter */
    PLACED_BY_OTHERS,
    PLACED_ASIDE, /* the line is of a second loop, which runs between two steps */
    PLACED_BY_ITSELF,
    PLACED_WRONGLY, /* the log must be read again, with `numbers_lines` */
};

struct place {
    enum placing how;
    int64_t step;
};

/* For a line with a counter and no values. Returns whether it has moved the tracker. */
bool steps_take_heading(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line);
/* For a bar with no values. Returns whether it may be the training's. */
bool steps_take_bar(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line);
/* For a line with values. With `numbers_lines`, neither a bar nor a trailing epoch is taken for a counter. */
struct place steps_place(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line,
                         bool numbers_lines);
/* For such a line, when a bar has shown its step. */
struct place steps_place_at(struct step_tracker *t, const struct line_shape *s, const struct lexed_line *line,
                            int64_t step);

/* Whether the line's only counter is an epoch that several lines may share, or that is a fraction. */
static inline bool line_has_loose_epoch(const struct line_shape *s, const struct lexed_line *line)
{
    return !s->step.kind && s->epoch.kind && (s->epoch_trails || !is_count(line_number(line, s->epoch.value)));
}

static inline bool steps_has_begun(const struct step_tracker *t)
{
    return t->axis || t->heading;
}

/* Sets the unit and the plan. */
void steps_report(const struct step_tracker *t, struct log_facts *facts);
