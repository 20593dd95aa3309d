#include "format/table/table.h"

#include "base/hash.h"
#include "base/human.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/words.h"
#include "format/table/groups.h"

#include <math.h>

struct column *table_column(struct table *t, struct bytes name)
{
    const struct name *const interned = batch_name(&t->builder, name);
    struct column *column = map_get(&t->columns, map_key(interned));
    if (!column) {
        column = ARENA_NEW(&t->arena, struct column, 1);
        *column = column_from_name(name);
        column->name = interned;
        const struct divider *const divider = table_divider(t, interned);
        column->role = divider && divider->makes_runs ? COLUMN_RUN : column->role;
        map_put(&t->columns, map_key(interned), column);
    }
    return column;
}

static void learn(struct table *t, bool *lesson)
{
    t->has_learned = t->has_learned || (!*lesson && !t->takes_rows_as_they_are);
    *lesson = *lesson || !t->takes_rows_as_they_are;
}

static struct batch_builder *builder_for(struct table *t, const struct name *run)
{
    t->own_rows += !run;
    if (!run)
        return &t->builder;
    struct table_part *part = map_get(&t->parts_by_run, map_key(run));
    if (!part) {
        part = ARENA_NEW(&t->arena, struct table_part, 1);
        part->run = run;
        map_put(&t->parts_by_run, map_key(run), part);
        VEC_PUSH(&t->parts, part);
    }
    part->rows++;
    return &part->builder;
}

static struct batch_stream *stream_for(struct table *t, struct batch_builder *builder, const struct name *prefix,
                                       const struct name *tag)
{
    const uint64_t key = hash_mix(hash_mix(hash_mix(0, map_key(builder)), map_key(prefix)), map_key(tag));
    struct batch_stream *stream = map_get(&t->streams, key);
    if (!stream) {
        /* val_loss needs no val/ before it. */
        const bool has_phase = prefix && phase_of_word(name_bytes(prefix)) &&
                               phase_of_word(name_bytes(prefix)) == phase_in_name(name_bytes(tag));
        stream = batch_stream_for(builder, prefix && !has_phase ? name_format("%s/%s", prefix->text, tag->text) : tag,
                                  KIND_SCALAR);
        map_put(&t->streams, key, stream);
    }
    return stream;
}

static const struct name *tag_of(struct table *t, const struct row_parts *p, const struct row_cell *cell)
{
    if (cell == p->value)
        return batch_name(&t->builder, p->metric->text);
    return t->value_name && cell->column->role == COLUMN_VALUE ? t->value_name : cell->column->name;
}

/* Phases whose rows alternate share one epoch series. */
static bool is_shared(const struct row_group *g, const struct column *column)
{
    return column->role == COLUMN_EPOCH && g->prefix && phase_of_word(name_bytes(g->prefix)) && !g->keeps_own_steps;
}

static void add_points(struct table *t, const struct row_parts *p, const struct row_group *g,
                       const struct row_cell *source, int64_t step)
{
    struct batch_builder *const builder = builder_for(t, g->run);
    const struct name *const prefix = g->prefix ? g->prefix : t->prefix;
    const bool is_plain = !g->run && !prefix && !p->value && !t->state.lessons.dividers[0].column;
    VEC_EACH (i, &t->row.cells) {
        const struct row_cell *const cell = &t->row.cells.at[i];
        struct column *const column = cell->column;
        if (cell->form != FORM_NUMBER && !column->is_unread && row_cell_looks_like_data(cell)) {
            column->is_unread = true;
            VEC_PUSH(&t->unread, column->name);
        }
        if (cell == source || cell == p->plan || !row_cell_is_tag(cell) ||
            (!is_plain && table_divider(t, column->name)))
            continue;
        struct batch_stream *stream = is_plain ? column->stream : NULL;
        if (!stream)
            stream = stream_for(t, builder, is_shared(g, column) ? NULL : prefix, tag_of(t, p, cell));
        column->stream = is_plain ? stream : column->stream;
        batch_stream_add(stream, step, p->wall_time, number_f64(cell->value));
    }
}

/* A row before the first step, with no metric in it, holds the run's hyperparameters. */
static void add_hparams(struct table *t)
{
    VEC_EACH (i, &t->row.cells) {
        const struct row_cell *const cell = &t->row.cells.at[i];
        const bool is_short_text = cell->form == FORM_TEXT && cell->text.len <= LIMIT_LABEL_BYTES;
        if (i < LIMIT_HPARAMS && (is_short_text || row_cell_is_tag(cell)))
            batch_add_hparam(&t->builder,
                             (struct hparam){cell->column->name, is_short_text ? datum_text(name_intern(cell->text))
                                                                               : datum_number(number_f64(cell->value))},
                             0, NAN);
    }
}

static bool read_count(const struct row_cell *cell, int64_t *count, double *total)
{
    double value = cell->value;
    if (cell->form == FORM_TEXT)
        row_cell_fraction(cell, &value, total);
    return step_from_real(value, count);
}

/* The counter of the training rows that this row lies among, or NULL. */
static const struct step_counter *training_of(const struct table *t, const struct row_group *g)
{
    const struct row_group *const training =
        t->state.training_group ? &t->groups.at[t->state.training_group - 1] : NULL;
    return training && training->run == g->run ? &training->counter : NULL;
}

/* Validation rows often count their own batches. They are then put at the step that training had reached. */
static bool borrows_step(struct table *t, struct row_group *g, struct row_place place)
{
    const struct step_counter *const training = training_of(t, g);
    if (!training)
        return false;
    const bool have_epochs = place.has_epoch && training->last.has_epoch;
    g->keeps_own_steps = g->keeps_own_steps || (have_epochs && place.epoch < training->last.epoch);
    const bool is_behind = place.step < training->last.step;
    const bool restarts = have_epochs ? place.epoch == training->last.epoch
                                      : g->borrowed_at || (g->counter.has_row && place.step < g->counter.last.step);
    if (g->keeps_own_steps || !(g->borrowed_at == t->state.training_rows || (is_behind && restarts)))
        return false;
    g->borrowed_at = t->state.training_rows;
    return true;
}

static void note_move(struct table *t, enum step_move move, bool is_other_run)
{
    struct survey *const survey = &t->state.survey;
    survey->moves_on += (move == MOVE_ON || move == MOVE_UNCOUNTED) && !is_other_run;
    survey->moves_back += move == MOVE_BACK;
    t->needs_earlier_rows = t->needs_earlier_rows || move == MOVE_BACK || move == MOVE_UNCOUNTED;
}

/* The step of a row that has one. */
static int64_t count_row(struct table *t, const struct row_parts *p, struct row_group *g, struct row_place place)
{
    const bool is_training = !t->row.lane && (!p->phase || phase_in_name(p->phase->text) == PHASE_TRAINING);
    const enum step_move move = step_counter_compare(&g->counter, place);
    const bool is_other_run = table_compare_labels(t, g, p, move, place);
    t->first_place = move == MOVE_FIRST ? place : t->first_place;
    if (p->phase && !is_training && p->step && borrows_step(t, g, place)) {
        g->counter.last = place;
        g->counter.has_row = true;
        return step_counter_last(training_of(t, g));
    }
    note_move(t, move, is_other_run);
    if (move == MOVE_UNCOUNTED && !is_other_run && (is_training || !training_of(t, g)))
        learn(t, &t->state.lessons.uses_epochs);
    if (is_training) {
        t->state.training_group = (size_t)(g - t->groups.at) + 1;
        t->state.training_rows++;
    }
    const int64_t step = step_counter_take(&g->counter, place);
    const struct step_counter *const training = p->phase && !g->keeps_own_steps ? training_of(t, g) : NULL;
    return training && training->offset ? steps_add(training->offset, place.step) : step;
}

/* The step of one that has none: that of the row before it, or in a table with no steps its number. */
static int64_t place_row(struct table *t, const struct row_parts *p, struct row_group *g)
{
    const struct step_counter *const training = training_of(t, g);
    table_compare_labels(t, g, p, MOVE_FIRST, (struct row_place){0});
    t->needs_earlier_rows = t->needs_earlier_rows || !g->counter.has_row;
    if (t->row.lane || (!t->state.survey.has_counter && !t->state.lessons.has_counter))
        return g->rows;
    return step_counter_last(training ? training : &g->counter);
}

static void note_row(struct table *t, const struct row_parts *p, const struct row_cell *source, double total)
{
    struct table_state *const state = &t->state;
    struct survey *const survey = &state->survey;
    if (source && survey->rows && !survey->has_counter && !state->is_accepted)
        learn(t, &state->lessons.has_counter);
    survey->rows += p->first_tag != NULL;
    survey->has_counter = survey->has_counter || source;
    survey->has_clear_counter = survey->has_clear_counter || (source && !source->column->is_vague);
    survey->has_metric = survey->has_metric || p->has_metric;
    survey->has_other_numbers = survey->has_other_numbers || !p->has_only_metrics;
    t->needs_earlier_rows = t->needs_earlier_rows || (p->step && !state->has_steps);
    state->has_steps = state->has_steps || p->step;
    t->facts.unit = !source                                                     ? t->facts.unit
                    : source == p->step && source->column->role == COLUMN_EPOCH ? UNIT_OTHER
                                                                                : source->column->unit;
    /* Beside an epoch, the total in "10/438" is mostly that epoch's. */
    const bool is_whole_plan = !p->step || !p->epoch || text_mentions(name_bytes(p->step->column->name), "global");
    const double plan = p->plan ? p->plan->value : is_whole_plan ? total : 0;
    t->facts.planned_steps = plan >= 1 && plan < LARGEST_PLAN ? (int64_t)plan : t->facts.planned_steps;
}

static const char *add_row(struct table *t)
{
    struct row_parts p;
    struct row_place place = {0};
    double total = 0;
    row_take_apart(&t->row, t->state.lessons.uses_epochs, &p);
    const struct row_cell *const source = p.step ? p.step : t->state.has_steps ? NULL : p.epoch;
    if (source ? !read_count(source, &place.step, &total) : p.has_bad_step && !p.has_named_step)
        return "a step that is not a number";
    if (p.is_total ||
        (source ? place.step < 0 && t->groups.len && t->groups.at[0].counter.last.step > 0 : p.has_named_step)) {
        t->has_footer = true;
        return NULL;
    }
    t->needs_earlier_rows = t->needs_earlier_rows || place.step < 0;
    if (!p.first_tag && !(p.step && p.epoch))
        return NULL;
    place.has_epoch = p.step && p.epoch && read_count(p.epoch, &place.epoch, &(double){0});
    if (!source && t->state.lessons.has_counter && !t->state.survey.has_counter && !p.has_metric) {
        add_hparams(t);
        return NULL;
    }
    note_row(t, &p, source, total);
    struct row_group *const g = table_group_of(t, &p);
    add_points(t, &p, g, source, source ? count_row(t, &p, g, place) : place_row(t, &p, g));
    g->rows++;
    return NULL;
}

const char *table_add_row(struct table *t)
{
    if (!t->state.lessons.is_newest_first)
        return add_row(t);
    struct row copy = {.lane = t->row.lane};
    VEC_RESERVE(&copy.cells, t->row.cells.len);
    VEC_EACH (i, &t->row.cells) {
        VEC_PUSH(&copy.cells, t->row.cells.at[i]);
        if (copy.cells.at[i].form == FORM_TEXT)
            copy.cells.at[i].text = arena_copy(&t->arena, copy.cells.at[i].text);
    }
    VEC_PUSH(&t->held, copy);
    struct row_parts p;
    row_take_apart(&t->row, false, &p);
    return p.has_bad_step && !p.has_named_step && !p.step && !p.epoch ? "a step that is not a number" : NULL;
}

void table_end(struct table *t)
{
    while (t->held.len && !t->has_learned) {
        VEC_FREE(&t->row.cells);
        t->row = t->held.at[--t->held.len];
        add_row(t);
    }
    if (!t->state.is_accepted && survey_is_newest_first(&t->state.survey))
        learn(t, &t->state.lessons.is_newest_first);
}

static void add_notes(const struct table *t, struct batch *out)
{
    enum { MOST_NAMED = 3 };
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(t->unread.len, MOST_NAMED); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "not read, since a cell must be one number: ", t->unread.at[i]->text);
    if (t->unread.len > MOST_NAMED)
        buffer_printf(&text, " and %s", human_plural(t->unread.len - MOST_NAMED, "more column").text);
    if (text.len)
        note_add(&out->notes, name_of_buffer(&text));
    size_t cursor = 0;
    for (const struct column *column; (column = map_next(&t->columns, &cursor));)
        if (!text_is_utf8(name_bytes(column->name)))
            note_add(&out->notes, name_of("its names are not UTF-8, so some letters show wrongly; save it as UTF-8"));
    if (t->has_long_name)
        note_add(&out->notes, name_of("a name longer than the limit of 512 bytes is not read"));
    if (t->has_footer)
        note_add(&out->notes, name_of("a summary row, whose step or time is a word or negative, is skipped"));
    if (t->state.lessons.cannot_divide)
        note_add(&out->notes, name_of("a column of text has more values than the limit, and does not divide the rows"));
}

void table_finish(struct table *t, struct batch *out)
{
    t->facts.source = t->state.source;
    VEC_EACH (i, &t->parts) {
        struct batch *const part = xmalloc(sizeof *part);
        *part = (struct batch){.run_id = t->parts.at[i]->run, .facts = t->facts, .records = t->parts.at[i]->rows};
        batch_builder_finish(&t->parts.at[i]->builder, part);
        VEC_PUSH(&out->parts, part);
    }
    /* A file whose rows are all in parts is no run itself, unless it has damage to show. */
    const bool has_parts = t->groups.len && t->groups.at[0].run;
    if (!has_parts || t->own_rows || out->damage.len)
        log_facts_update(&out->facts, &t->facts);
    out->facts.has_parts = has_parts;
    add_notes(t, out);
    batch_builder_finish(&t->builder, out);
    VEC_EACH (i, &t->held)
        VEC_FREE(&t->held.at[i].cells);
    VEC_FREE(&t->held);
    VEC_FREE(&t->groups);
    VEC_FREE(&t->parts);
    VEC_FREE(&t->unread);
    VEC_FREE(&t->row.cells);
    buffer_free(&t->syntax);
    map_free(&t->columns);
    map_free(&t->groups_by_key);
    map_free(&t->parts_by_run);
    map_free(&t->streams);
    arena_free(&t->arena);
}
