#include "format/console/values.h"

struct step_tracker *values_tracker(struct console_reader *r, const struct line_shape *s)
{
    const bool has_counter = !s->phase && (s->step.kind || s->epoch.kind);
    const bool has_own = has_counter || (r->state.writer && steps_has_begun(&r->writers.at[r->state.writer].steps));
    r->tracked = has_own ? r->state.writer : r->state.last_counted;
    r->state.last_counted = has_counter && (!s->is_frame || s->value_count) ? r->state.writer : r->state.last_counted;
    return &r->writers.at[r->tracked].steps;
}

void values_accept_log(struct console_reader *r)
{
    r->has_learned = r->has_learned || !r->state.lessons.is_run;
    r->state.lessons.is_run = true;
}

/* Far from a counter, only a metric is sure to be of the training, and not a setting or a message. */
static bool is_wanted(const struct console_reader *r, const struct value_origin *s, const struct value_field *field,
                      bool is_in_block)
{
    if (s->place.how == PLACED_BY_ITSELF && s->shape->step.kind)
        return true;
    const bool is_of_training = !field->phase && !s->phase;
    if (r->state.is_done && is_of_training)
        return false;
    if (s->shape->step.kind || s->shape->epoch.kind)
        return true;
    return field->is_metric ? field->is_real || is_in_block
                            : (is_in_block || s->shape->has_metric) && (field->is_assigned || s->shape->has_metric);
}

/* A curve makes a run if its name is a metric's, or if its line is plainly a progress line. */
static bool shows_run(const struct console_reader *r, const struct value_origin *s, const struct value_field *field,
                      const struct curve *curve)
{
    const bool has_counter = s->shape->step.kind > COUNTER_BAR || s->shape->epoch.kind;
    if (s->place.how == PLACED_BY_GUESS)
        return r->name != CONSOLE_ANY && field->is_metric && curve->points > 1;
    if (r->name == CONSOLE_GIVEN)
        return field->is_metric ? curve->points || has_counter : curve->points && (has_counter || field->is_real);
    return field->is_metric ? curve->points > 0
                            : has_counter && field->is_real && field->is_assigned && curve->points > 1;
}

static double value_of(const struct value_origin *s, const struct value_field *field, const struct lexed_line *line)
{
    /* A pass over the validation data gives one point, for which its last batch alone would be wrong. */
    const double value = line_number(line, field->mean && s->place.how == PLACED_ASIDE ? field->mean : field->value);
    return field->whole ? value / line_number(line, field->whole) : value;
}

static void note_progress(struct console_reader *r, const struct value_origin *s, const struct lexed_line *line)
{
    struct console_state *const state = &r->state;
    const bool is_training = !s->shape->phase && !s->phase;
    if (state->failure.weight && s->place.step != state->step) {
        struct log_facts facts = {0};
        steps_report(&r->writers.at[r->tracked].steps, &facts);
        failure_take_progress(
            &state->failure,
            (struct progress_line){line->len + 4 * line->count,
                                   is_training && s->place.step < state->step && r->tracked == state->leader,
                                   s->shape->is_frame || s->shape->stamp.form, s->shape->is_frame,
                                   facts.planned_steps && s->place.step >= facts.planned_steps - 1});
    }
    const bool goes_on = is_training && s->place.step != state->step && state->has_metric;
    state->has_trained_again = state->has_trained_again || (state->is_done && goes_on);
    state->is_done = state->is_done && !goes_on;
    state->leader = s->shape->has_metric || !state->has_metric ? r->tracked : state->leader;
    state->step = s->place.step;
    state->has_metric |= s->shape->has_metric && (s->place.how != PLACED_BY_GUESS || state->lessons.is_run);
}

/* A phase that a line announces holds for the next few, but not for a name that comes round again. */
static void update_phase(struct console_state *state, const struct line_shape *s, struct place place)
{
    if (place.how == PLACED_ASIDE) {
        state->phase = s->phase ? s->phase : state->phase;
        state->phase_lines_left = BLOCK_GAP_LINES;
        state->phase_key = 0;
    } else if (s->step.kind || s->epoch.kind || !state->phase_lines_left || state->phase_key == s->values[0].key) {
        state->phase = PHASE_NONE;
        state->phase_lines_left = 0;
    } else {
        state->phase_lines_left--;
        state->phase_key = state->phase_key ? state->phase_key : s->values[0].key;
    }
}

void values_take(struct console_reader *r, const struct line_shape *s, const struct lexed_line *line,
                 struct place place, enum line_source source)
{
    struct console_state *const state = &r->state;
    if (place.how == PLACED_WRONGLY)
        r->has_learned = state->lessons.numbers_lines = true;
    if (place.how == PLACED_WRONGLY || place.how == PLACED_NOWHERE || (place.how == PLACED_BY_GUESS && !s->has_metric))
        return;
    const bool has_counter = s->step.kind || s->epoch.kind;
    const bool is_in_block = state->block_lines_left > 0 || source != FROM_LOG;
    update_phase(state, s, place);
    state->has_training_metric = state->has_training_metric || (s->has_metric && !s->phase && !state->phase);
    const struct value_origin origin = {
        s,
        place,
        !s->stamp.form && !has_counter && is_in_block && state->clock.last > 0 ? state->clock.last : r->time,
        ++state->value_lines,
        (uint8_t)r->state.writer,
        state->phase,
        r->writers.at[r->tracked].steps.epoch.is_known,
        state->has_training_metric,
        source == FROM_PATTERN};
    if (s->has_metric || !state->has_metric || (s->step.kind && place.step > state->step))
        note_progress(r, &origin, line);
    for (size_t i = 0; i < s->value_count; i++) {
        const struct value_field *const field = &s->values[i];
        const struct curve *const curve = is_wanted(r, &origin, field, is_in_block)
                                              ? curves_add(&r->curves, &origin, field, value_of(&origin, field, line))
                                              : NULL;
        if (curve && !state->lessons.is_run && (source == FROM_PATTERN || shows_run(r, &origin, field, curve)))
            values_accept_log(r);
    }
    state->block_lines_left = has_counter || is_in_block ? BLOCK_GAP_LINES : 0;
}
