#include "format/console/bar.h"

#include "format/console/values.h"

/* tqdm clears its line with as many spaces as the bar was wide. */
enum { NARROWEST_BAR = 20 };

static void place_at_bar(struct console_reader *r, const struct line_shape *s, const struct lexed_line *line,
                         int64_t step)
{
    r->tracked = r->state.writer;
    if (s->value_count)
        values_take(r, s, line, steps_place_at(&r->writers.at[r->tracked].steps, s, line, step), FROM_LOG);
}

static void release_message(struct console_reader *r)
{
    place_at_bar(r, reader_lex_other(r, buffer_bytes(&r->held)), r->other_line,
                 counter_step(&r->writers.at[r->state.writer].steps.bar));
    buffer_truncate(&r->held, 0);
    r->state.held = HELD_NOTHING;
    r->state.entry.step = r->state.step;
}

void reader_release(struct console_reader *r)
{
    if (r->state.held == HELD_MESSAGE)
        release_message(r);
}

bool bar_take_message(struct console_reader *r, const struct line_shape *s, struct bytes text)
{
    const struct step_tracker *const t = &r->writers.at[r->state.writer].steps;
    if (r->state.lessons.numbers_lines || t->axis == AXIS_STEPS || !line_has_loose_epoch(s, r->line))
        return false;
    if (r->awaited.len) {
        const int64_t step = r->awaited.at[0];
        memmove(r->awaited.at, r->awaited.at + 1, --r->awaited.len * sizeof *r->awaited.at);
        place_at_bar(r, s, r->line, step);
        return true;
    }
    if (!r->state.is_bar_cleared) {
        /* The clearing is lost where a logger has kept only what a terminal would show. */
        const bool is_placed =
            r->state.follows_bar && (t->axis == AXIS_BAR || !is_count(line_number(r->line, s->epoch.value)));
        if (is_placed)
            place_at_bar(r, s, r->line, counter_step(&t->bar));
        return is_placed;
    }
    r->state.is_bar_cleared = false;
    r->state.held = HELD_MESSAGE;
    buffer_truncate(&r->held, 0);
    buffer_add(&r->held, text);
    return true;
}

void bar_take_frame(struct console_reader *r, const struct line_shape *s)
{
    struct console_state *const state = &r->state;
    struct step_tracker *const t = &r->writers.at[r->state.writer].steps;
    const int64_t before = counter_step(&t->bar);
    if (!steps_take_bar(t, s, r->line))
        return;
    const int64_t step = counter_step(&t->bar);
    if (step < before)
        r->awaited.len = 0;
    if (state->is_bar_cleared && r->awaited.len < LIMIT_CONSOLE_BUFFERED_LINES)
        VEC_PUSH(&r->awaited, step);
    state->is_bar_cleared = false;
    state->follows_bar = true;
    reader_release(r);
    if (step != before && (t->axis == AXIS_BAR || !state->has_metric))
        failure_take_progress(&state->failure, (struct progress_line){.is_unbuffered = true, .is_frame = true});
}

void bar_take_blank(struct console_reader *r, struct bytes text)
{
    const bool is_clearing = text.len >= NARROWEST_BAR && text.data[0] == ' ' && !r->line->is_nested;
    r->state.is_bar_cleared |= is_clearing && r->writers.at[r->state.writer].steps.bar.kind;
}

void bar_after_line(struct console_reader *r, const struct line_shape *s)
{
    /* Any other text between the clearing and the next frame was the message, unless a burst is under way. */
    r->state.is_bar_cleared = r->state.is_bar_cleared && (s->is_frame || line_has_loose_epoch(s, r->line));
    r->state.follows_bar = r->state.follows_bar && s->is_frame;
}
