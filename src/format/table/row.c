#include "format/table/row.h"

#include "base/decimal.h"
#include "base/hash.h"
#include "base/iso_date.h"
#include "base/limits.h"
#include "base/words.h"

#include <ctype.h>
#include <math.h>

/* NaN for a value that is no Unix time of the last decades, in seconds or in a thousandth of that, and so on. */
static double unix_time(double value)
{
    for (int i = 0; i < 3 && value > 1e11; i++)
        value /= 1000;
    return value > 1e9 && value < 1e10 ? value : (double)NAN;
}

bool row_cell_fraction(const struct row_cell *cell, double *count, double *total)
{
    struct bytes rest = cell->text;
    return cell->form == FORM_TEXT && decimal_parse(bytes_trim(bytes_cut(&rest, '/')), count) &&
           decimal_parse(bytes_trim(rest), total);
}

bool row_cell_is_tag(const struct row_cell *cell)
{
    const enum column_role role = cell->column->role;
    return cell->form == FORM_NUMBER && role != COLUMN_IGNORED && role != COLUMN_CLOCK &&
           (role != COLUMN_TAG_OR_CLOCK || isnan(unix_time(cell->value)));
}

bool row_cell_looks_like_data(const struct row_cell *cell)
{
    const struct bytes text = bytes_from(cell->text, bytes_starts(cell->text, "[") || bytes_starts(cell->text, "("));
    const struct bytes digits = bytes_from(text, bytes_starts(text, "-"));
    const struct bytes name = name_bytes(cell->column->name);
    return cell->column->role == COLUMN_TAG &&
           (cell->form == FORM_LIST || (digits.len && isdigit(digits.data[0]) && !memchr(text.data, ':', text.len))) &&
           !text_mentions(name, "time date elapsed remaining percent version host") &&
           !words_include(name, "id eta ip");
}

static void keep_likelier(const struct row_cell **held, const struct row_cell *cell)
{
    if (!*held || cell->column->rank < (*held)->column->rank)
        *held = cell;
}

static void take_counter(struct row_parts *p, const struct row_cell *cell, bool uses_epochs)
{
    const struct column *const column = cell->column;
    if (cell->form != FORM_NUMBER && !row_cell_fraction(cell, &(double){0}, &(double){0})) {
        p->has_bad_step = p->has_bad_step || !column->is_vague;
        p->has_named_step = p->has_named_step || (!column->is_vague && cell->text.len && isalpha(cell->text.data[0]));
    } else if (column->role == COLUMN_EPOCH && !isnan(unix_time(cell->value))) { /* "seconds since the epoch" */
        p->wall_time = unix_time(cell->value);
    } else if (column->role == COLUMN_EPOCH && p->epoch && p->epoch->column->unit != column->unit) {
        /* Of a round and an epoch, the second counts within the first. */
        if (!uses_epochs && !p->step)
            p->step = cell;
    } else if (column->role == COLUMN_EPOCH) {
        keep_likelier(&p->epoch, cell);
    } else if (!uses_epochs && (!column->is_vague || cell->value == floor(cell->value))) {
        keep_likelier(&p->step, cell);
    }
}

/* A name in the plural is as often a length: the steps in an episode, or the epochs of an experiment. */
static void drop_lengths(struct row_parts *p)
{
    if (p->step && p->epoch && p->epoch->column->unit == UNIT_OTHER &&
        word_is_in(name_bytes(p->step->column->name), "steps timesteps"))
        p->step = NULL;
    if (p->epoch && (p->hparams_hash || p->label_count) &&
        bytes_is_any_case(name_bytes(p->epoch->column->name), "epochs"))
        p->epoch = NULL;
}

static void add_label(struct row_parts *p, const struct row_cell *cell)
{
    if (p->label_count < ROW_LABELS && cell->text.len <= LIMIT_LABEL_BYTES)
        p->labels[p->label_count++] = cell;
}

static void take_text(struct row_parts *p, const struct row_cell *cell)
{
    const enum column_role role = cell->column->role;
    struct bytes rest = cell->text;
    double time;
    if (role == COLUMN_IGNORED || !cell->text.len)
        return;
    if (iso_date_parse(&cell->column->hour, cell->text, ZONE_LOCAL, &time)) {
        p->wall_time = !cell->column->has_other_times && isnan(p->wall_time) ? unix_time(time) : p->wall_time;
    } else if ((role == COLUMN_CLOCK || role == COLUMN_TAG_OR_CLOCK) &&
               word_is_in(cell->text, "total sum mean average")) {
        p->is_total = true;
    } else if (!p->phase && cell->text.len <= LIMIT_LABEL_BYTES && role != COLUMN_RUN && role != COLUMN_METRIC &&
               (role == COLUMN_PHASE ? phase_of_word(word_next(&rest)) || word_is_in(cell->text, "best final summary")
                                     : word_is_in(cell->text, "train val valid validation eval test"))) {
        p->phase = cell;
    } else if (role == COLUMN_METRIC && !p->metric && cell->text.len <= LIMIT_KEY_BYTES) {
        p->metric = cell;
    } else if (role == COLUMN_RUN || (!isdigit(cell->text.data[0]) && !strchr("[({", cell->text.data[0]) &&
                                      !cell->column->is_metric && !word_is_in(cell->text, "true false"))) {
        add_label(p, cell);
    }
}

static void take_number(struct row_parts *p, const struct row_cell *cell)
{
    const enum column_role role = cell->column->role;
    if ((role == COLUMN_CLOCK || role == COLUMN_TAG_OR_CLOCK) && isnan(p->wall_time))
        p->wall_time = unix_time(cell->value);
    else if (role == COLUMN_PLAN)
        p->plan = cell;
    else if (role == COLUMN_VALUE)
        p->value = cell;
    else if (role == COLUMN_RUN)
        add_label(p, cell);
    else if (role == COLUMN_HPARAM)
        p->hparams_hash = hash_mix(p->hparams_hash, load_u64(&cell->value));
}

/* total_steps counts the steps so far, but beside LLaMA-Factory's current_steps it is the plan. */
static void find_plan(const struct row *row, struct row_parts *p)
{
    for (size_t i = 0; p->step && name_is(p->step->column->name, "current_steps") && i < row->cells.len; i++)
        if (row->cells.at[i].form == FORM_NUMBER && name_is(row->cells.at[i].column->name, "total_steps"))
            p->plan = &row->cells.at[i];
    p->plan = p->step ? p->plan : NULL;
}

void row_take_apart(const struct row *row, bool uses_epochs, struct row_parts *out)
{
    *out = (struct row_parts){.wall_time = NAN, .has_only_metrics = true};
    VEC_EACH (i, &row->cells) {
        const struct row_cell *const cell = &row->cells.at[i];
        if (column_counts(cell->column))
            take_counter(out, cell, uses_epochs);
        else if (cell->form == FORM_TEXT)
            take_text(out, cell);
        else if (cell->form == FORM_NUMBER && cell->column->role != COLUMN_TAG)
            take_number(out, cell);
        if (column_counts(cell->column) || cell->column->role == COLUMN_RUN || !row_cell_is_tag(cell))
            continue;
        out->first_tag = out->first_tag ? out->first_tag : cell;
        out->has_metric = out->has_metric || cell->column->is_metric;
        out->has_only_metrics =
            out->has_only_metrics && (cell->column->is_metric || name_is(cell->column->name, "lr") ||
                                      name_is(cell->column->name, "learning_rate"));
    }
    drop_lengths(out);
    find_plan(row, out);
    if (out->metric && out->value) {
        out->has_metric = out->has_metric || metric_is_known(out->metric->text);
        return;
    }
    if (out->metric)
        add_label(out, out->metric);
    out->metric = out->value = NULL;
}
