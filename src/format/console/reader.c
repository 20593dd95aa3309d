#include "format/console/reader.h"

#include "base/hash.h"
#include "format/console/bar.h"
#include "format/console/values.h"

#include <math.h>

const struct line_shape *reader_lex_other(struct console_reader *r, struct bytes text)
{
    static const struct line_shape nothing;
    text.len = MIN(text.len, LIMIT_CONSOLE_LINE_BYTES);
    const struct line_shape *const s = shape_read(&r->shapes, &text, r->other_line);
    return s ? s : &nothing;
}

static void place_values(struct console_reader *r, const struct line_shape *s, const struct lexed_line *line,
                         enum line_source source)
{
    values_take(r, s, line, steps_place(values_tracker(r, s), s, line, r->state.lessons.numbers_lines), source);
}

static void take_rewritten(struct console_reader *r, struct buffer *text, enum line_source source)
{
    const struct line_shape *const s = reader_lex_other(r, buffer_bytes(text));
    buffer_truncate(text, 0);
    if (s->value_count)
        place_values(r, s, r->other_line, source);
}

static void take_heading(struct console_reader *r, const struct line_shape *s)
{
    struct console_state *const state = &r->state;
    const bool has_counter = s->step.kind || s->epoch.kind || s->fold.kind;
    const bool has_moved = has_counter && steps_take_heading(values_tracker(r, s), s, r->line);
    state->phase_key = s->phase ? 0 : state->phase_key;
    state->phase_lines_left = s->phase ? BLOCK_GAP_LINES : MAX(state->phase_lines_left - 1, 0);
    state->phase = s->phase || has_moved || s->is_frame || !state->phase_lines_left ? s->phase : state->phase;
    if (s->is_frame)
        bar_take_frame(r, s);
    else if (has_moved)
        state->block_lines_left = BLOCK_GAP_LINES;
    else if (!has_counter)
        state->block_lines_left -= state->block_lines_left > 0;
}

/* False if there are too many. */
static bool choose_writer(struct console_reader *r, struct bytes prefix, number_ref ref)
{
    const double number = line_number(r->line, ref);
    const uint64_t key = prefix.len ? hash_mix(hash_bytes(prefix), load_u64(&number)) : 0;
    for (r->state.writer = 0; r->state.writer < r->writers.len; r->state.writer++)
        if (r->writers.at[r->state.writer].key == key)
            return true;
    if (r->writers.len == LIMIT_CONSOLE_WRITERS) {
        r->state.has_extra_writers = true;
        r->state.writer = 0;
        return false;
    }
    const int len = (int)MIN(prefix.len, LIMIT_CONSOLE_NAME_BYTES);
    VEC_PUSH(&r->writers, (struct writer){key, ref ? name_format("%.*s %.0f", len, prefix.data, number)
                                                   : name_intern(bytes_at(prefix.data, (size_t)len))});
    return true;
}

static void take_values(struct console_reader *r, const struct line_shape *s, struct bytes text)
{
    const bool leads_with_rank = s->step_may_be_rank && r->state.has_rank_labels;
    struct line_shape relabelled;
    r->state.has_rank_labels = r->state.has_rank_labels || s->leads_with_rank;
    if (leads_with_rank) {
        relabelled = *s;
        relabelled.writer = bytes_of("rank");
        relabelled.writer_number = s->step.value;
        relabelled.step = (struct counter_field){0};
        s = &relabelled;
    }
    /* Many ranks print while a job starts, and only those that go on to count are writers. */
    const bool counts = s->has_metric || s->is_frame ||
                        ((s->step.kind > COUNTER_BAR || s->epoch.kind) && (s->value_count || !s->label.len));
    r->state.writer = r->state.last_counted;
    if (counts && !choose_writer(r, s->writer, s->writer_number))
        return;
    if (!s->value_count)
        take_heading(r, s);
    else if (!bar_take_message(r, s, text))
        place_values(r, s, r->line, FROM_LOG);
}

/* Returns whether the line has been dealt with. */
static bool take_as_table(struct console_reader *r, const struct line_shape *s, struct bytes text)
{
    struct console_state *const state = &r->state;
    if (s->kind == LINE_PAIR && state->held != HELD_MESSAGE) {
        state->held = HELD_TABLE;
        rewrite_pair(&state->group, text, &r->held);
    } else if (state->held == HELD_TABLE && s->kind != LINE_BLANK) {
        state->held = HELD_NOTHING;
        take_rewritten(r, &r->held, FROM_TABLE);
    }
    if (s->kind == LINE_HEADER || (s->kind == LINE_PAIR && !r->line->count)) {
        rewrite_offer_header(&state->header, text);
    } else if (s->kind == LINE_NUMBERS) {
        if (!rewrite_row(&state->header, text, &r->rewritten))
            return false;
        take_rewritten(r, &r->rewritten, FROM_TABLE);
        return true;
    } else if (s->kind == LINE_TEXT && !s->is_frame) {
        rewrite_interrupt(&state->header);
    }
    return s->kind == LINE_BLANK || s->kind == LINE_RULE || s->kind == LINE_PAIR;
}

static void take_sign(struct console_reader *r, struct bytes text)
{
    const struct failure_watch *const failure = &r->state.failure;
    failure_take_line(&r->state.failure, text);
    const bool is_job = failure->is_of_training || r->state.has_metric ||
                        (r->name >= CONSOLE_OUTPUT && (failure_is_certain(failure) || r->name == CONSOLE_GIVEN));
    if (failure->weight && is_job)
        values_accept_log(r);
}

static void take_ending(struct console_reader *r)
{
    r->state.is_done = true;
    values_accept_log(r);
}

static void take_segment(struct console_reader *r, const struct line_shape *s, struct bytes text)
{
    struct console_state *const state = &r->state;
    if (s->stamp.form)
        r->time = clock_read(&state->clock, &s->stamp, r->line,
                             state->lessons.first_stamp_by > 0 ? state->lessons.first_stamp_by : r->modified);
    if (s->sign || (state->failure.lines_left && s->kind != LINE_BLANK))
        take_sign(r, text);
    if (s->may_name_output && r->seeks_outputs)
        outputs_take_line(&r->state.outputs, text, &r->curves.builders[0]);
    if (s->names_version && r->seeks_outputs)
        outputs_take_version(&r->state.outputs, text, &r->curves.builders[0]);
    if (s->may_name_job)
        job_id_take_line(&state->job_id, text);
    if (s->kind == LINE_BLANK) {
        bar_take_blank(r, text);
        return;
    }
    if (!s->is_frame)
        reader_release(r);
    /* Lightning's Rich bar writes only its last frame to a file, just after the line that says why training ended. */
    if (s->names_version && state->has_just_said_done)
        take_ending(r);
    state->has_just_said_done = s->says_done;
    const bool is_skipped = state->skips_next;
    state->skips_next = s->introduces_repeat;
    if (r->has_pattern && rewrite_by_pattern(text, &r->rewritten)) {
        if (choose_writer(r, s->writer, s->writer_number))
            take_rewritten(r, &r->rewritten, FROM_PATTERN);
        buffer_truncate(&r->rewritten, 0);
    } else if (!take_as_table(r, s, text) && !is_skipped) {
        take_values(r, s, text);
    }
    bar_after_line(r, s);
    if (s->says_done && state->has_metric)
        take_ending(r);
}

bool reader_take_line(struct console_reader *r, struct bytes text)
{
    bool is_empty = true;
    r->time = NAN;
    shape_cache_trim(&r->shapes);
    while (text.len) {
        struct bytes segment = text;
        const struct line_shape *const s = shape_read(&r->shapes, &segment, r->line);
        if (!s)
            return false;
        is_empty = is_empty && !r->line->len;
        take_segment(r, s, segment);
        text = bytes_from(text, segment.len);
    }
    return is_empty;
}

bool reader_line_is_whole(struct console_reader *r, struct bytes text)
{
    struct bytes segment = text;
    const struct line_shape *const s = shape_read(&r->shapes, &segment, r->line);
    return s && (s->is_frame || failure_sign_is_error(s->sign)) && segment.len == text.len;
}

bool reader_report(const struct console_reader *r, bool is_quiet, struct log_facts *facts)
{
    const struct console_state *const state = &r->state;
    const struct failure_watch *const failure = &state->failure;
    if (!state->lessons.is_run)
        return true;
    facts->source = SOURCE_CONSOLE;
    steps_report(&r->writers.at[state->leader].steps, facts);
    facts->has_trained_again = state->has_trained_again;
    facts->outcome = state->is_done ? OUTCOME_DONE : OUTCOME_UNKNOWN;
    const bool has_finished = state->is_done || (facts->planned_steps && state->step >= facts->planned_steps - 1);
    const bool is_doubtful = failure->weight && !failure_is_certain(failure);
    const bool was_survived =
        has_finished && (failure->severity == TOP_FUNCTION ||
                         (state->is_done && failure->progress_lines && failure->severity == TOP_SCRIPT));
    const enum run_outcome without_error = facts->outcome;
    if (!is_doubtful || !was_survived)
        failure_report(failure, facts);
    facts->may_have_survived = is_doubtful && !was_survived;
    facts->outcome = is_doubtful && !is_quiet ? without_error : facts->outcome;
    return !is_doubtful || is_quiet;
}
