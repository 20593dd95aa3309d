/* How the table of runs looks. Columns are as wide as their visible cells. */
#include "model/run_relations.h"
#include "query/runs/baseline.h"
#include "query/runs/finding_text.h"
#include "query/runs/job_text.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"
#include "ui/panes/run_status.h"
#include "ui/runs/table.h"
#include <stdio.h>

enum {
    GAP = 2,
    SYMBOL_WIDTH = 2,
    WIDEST_CELL = 26,
    WIDEST_HEADING = 14,
    SPARKLINE_WIDTH = 8,
    WIDE_SPARKLINE = 16,
    WIDE_SCREEN = 150
};

enum { LONG_INTEGER = 100000 }; /* such as a seed, of which every digit matters */

struct cell_text {
    struct buffer main, aside; /* the latter is faint */
    struct style style;
};

/* What the numbers of a column share. Describing a cell adds its number, so the layout's pass settles this. */
struct column_format {
    struct real_column reals;
    uint64_t last_step;
};

static struct label real_label(struct column_format *format, double value, int digits)
{
    format->reals.digits = digits;
    real_column_add(&format->reals, value);
    return real_column_label(&format->reals, value);
}

static struct label step_label(struct column_format *format, int64_t step)
{
    if (step < 0)
        return human_count(step);
    format->last_step = MAX(format->last_step, (uint64_t)step);
    return human_count_among((uint64_t)step, format->last_step);
}

static struct label number_label(struct column_format *format, enum field_kind kind, double value)
{
    if (kind == FIELD_AGE || kind == FIELD_DURATION)
        return kind == FIELD_AGE ? human_age(value) : human_duration(value);
    if ((kind == FIELD_STEP || kind == FIELD_PLANNED_STEPS || kind == FIELD_BEST_STEP) && fabs(value) < 9e18)
        return step_label(format, (int64_t)value);
    if (kind == FIELD_MEMORY || kind == FIELD_GPU_MEMORY)
        return kind == FIELD_MEMORY ? human_bytes((uint64_t)value) : gpu_memory_label(value);
    if (kind == FIELD_PID || kind == FIELD_CPU || kind == FIELD_GPU_UTIL)
        return label_printf("%.0f%s", value, kind == FIELD_PID ? "" : "%");
    if (kind == FIELD_HPARAM && value == floor(value) && fabs(value) >= LONG_INTEGER)
        return human_exact(number_f64(value));
    return real_label(format, value, kind == FIELD_HPARAM ? 6 : 3);
}

static void describe_state(struct cell_text *cell, const struct run_row *row, double now)
{
    size_t count;
    const enum run_state state = most_pressing_state(row->runs, row->count, now, &count);
    if (row->count > 1)
        buffer_printf(&cell->main, "%zu ", count);
    buffer_puts(&cell->main, run_state_name(state));
    cell->style = state_style(state);
}

/* The gravest, and how many more kinds there are. */
static void describe_findings(struct cell_text *cell, const struct run_row *row)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < row->count; i++)
        kinds |= finding_kinds(run_known_findings(row->runs[i]));
    cell->style = WARNING;
    if (kinds)
        buffer_puts(&cell->main, finding_name((enum finding_kind)__builtin_ctz(kinds)));
    if (kinds & (kinds - 1))
        buffer_printf(&cell->aside, " +%d", __builtin_popcount(kinds) - 1);
}

static void describe_metric(struct cell_text *cell, struct column_format *format, const struct table *t,
                            const struct run_row *row, struct run_field field)
{
    const struct row_reading r = run_row_read(row, field, t->pane.ui->now);
    const bool grouped = t->pane.ui->runs.grouping.rule != GROUP_NONE;
    cell->style = r.finite.count ? PLAIN : r.present ? BAD : FAINT;
    if (!r.present) {
        buffer_puts(&cell->main, "-");
        return;
    }
    buffer_puts(&cell->main,
                real_label(format, r.finite.count ? r.finite.mean : number_real(r.first.number), grouped ? 3 : 4).text);
    if (r.finite.count > 1)
        buffer_printf(&cell->aside, " ± %s", human_real(moments_deviation(&r.finite), 2).text);
    if (r.fell_short)
        buffer_printf(&cell->aside, " (%u, %zu short)", r.finite.count, r.fell_short);
    else if (grouped)
        buffer_printf(&cell->aside, r.finite.count < row->count ? " (%u/%zu)" : " (%u)", r.finite.count, row->count);
    const struct datum step =
        field.kind == FIELD_BEST && !grouped
            ? run_read(row->runs[0], (struct run_field){FIELD_BEST_STEP, field.name, field.higher_first}, 0)
            : (struct datum){0};
    if (step.kind)
        buffer_printf(&cell->aside, " @ %s", step_label(format, step.number.integer).text);
}

/* With the decimals that suit the baseline's own value, so that a column lines up. */
static struct label delta_label(double delta, struct run_field field)
{
    const struct series *const base = run_metric(field.basis.baseline, field.name);
    const double size = base ? fabs(number_real(series_last_value(base))) : 0;
    if (size >= 1e-3 && size < 1e5 && fabs(delta) < 1e6)
        return label_printf("%+.*f", (int)MAX(3 - floor(log10(size)), 0), delta);
    return human_change(delta);
}

static void describe_delta(struct cell_text *cell, const struct run_row *row, struct run_field field)
{
    const struct row_reading r = run_row_read(row, field, 0);
    const struct run *const run = row->runs[0];
    const bool is_baseline = row->count == 1 && baseline_for(field.basis.baseline, run) == run;
    const bool better = (r.finite.mean > 0) == field.higher_first;
    cell->style = is_baseline ? ACCENT : !r.finite.count ? FAINT : r.finite.mean == 0 ? PLAIN : better ? GOOD : WARNING;
    buffer_puts(&cell->main, is_baseline ? "baseline" : r.finite.count ? delta_label(r.finite.mean, field).text : "-");
}

/* A group's time left is that of its slowest run. */
static void describe_time_left(struct cell_text *cell, const struct run_row *row, struct run_field field, double now)
{
    struct progress slowest = {0, NAN, NAN};
    bool overruns = false;
    for (size_t i = 0; i < row->count; i++) {
        if (!run_is_live(row->runs[i], now))
            continue;
        const struct progress progress = run_progress(row->runs[i], field.basis.planned_steps, now);
        overruns = overruns || progress.seconds_left > run_seconds_allowed(row->runs[i], now);
        slowest =
            progress.seconds_left > slowest.seconds_left || (isnan(slowest.seconds_left) && isfinite(progress.done))
                ? progress
                : slowest;
    }
    cell->style = overruns ? BAD : GOOD;
    if (isfinite(slowest.done)) {
        buffer_repeat(&cell->main, "!", overruns);
        buffer_puts(&cell->main, isfinite(slowest.seconds_left) ? human_age(slowest.seconds_left).text : "?");
        buffer_printf(&cell->aside, " %3s", progress_label(slowest.done).text);
    }
}

/* A cell shows only the two ends of a long text, so the rest need not be measured in every frame. */
static void add_ends(struct buffer *out, struct bytes text)
{
    enum { END_BYTES = 512 };
    const size_t head = MIN(text.len, END_BYTES);
    buffer_add(out, bytes_at(text.data, head));
    buffer_add(out, bytes_from(text, text.len - MIN(text.len - head, END_BYTES)));
}

static void describe(struct cell_text *cell, struct column_format *format, const struct table *t,
                     const struct run_row *row, struct run_field field)
{
    const double now = t->pane.ui->now;
    buffer_truncate(&cell->main, 0);
    buffer_truncate(&cell->aside, 0);
    if (field.kind == FIELD_STATE) {
        describe_state(cell, row, now);
        return;
    }
    if (field.kind == FIELD_FINDINGS) {
        describe_findings(cell, row);
        return;
    }
    if (field.kind == FIELD_DELTA) {
        describe_delta(cell, row, field);
        return;
    }
    if (field.kind == FIELD_SECONDS_LEFT) {
        describe_time_left(cell, row, field, now);
        return;
    }
    if (run_field_is_metric(field) && field.kind != FIELD_BEST_STEP) {
        describe_metric(cell, format, t, row, field);
        return;
    }
    const struct row_reading r = run_row_read(row, field, now);
    const bool mixed = field.kind == FIELD_HPARAM && r.varies;
    cell->style = !r.present || mixed ? FAINT : PLAIN;
    if (!r.present || mixed)
        buffer_puts(&cell->main, mixed ? "varies" : "-");
    else if (r.first.kind == DATUM_TEXT)
        add_ends(&cell->main, name_bytes(r.first.text));
    else if (r.first.kind != DATUM_NUMBER || !r.finite.count)
        datum_format(&cell->main, r.first);
    else
        buffer_puts(&cell->main, number_label(format, field.kind,
                                              field.kind == FIELD_AGE    ? r.finite.min
                                              : field.kind == FIELD_STEP ? r.finite.max
                                                                         : r.finite.mean)
                                     .text);
}

static const char *heading_of(struct run_field field)
{
    static const char *const headings[] = {[FIELD_RUN] = "run",
                                           [FIELD_STATE] = "state",
                                           [FIELD_STEP] = "step",
                                           [FIELD_AGE] = "age",
                                           [FIELD_RATE] = "steps/s",
                                           [FIELD_DURATION] = "duration",
                                           [FIELD_LAST] = "last",
                                           [FIELD_DELTA] = "Δ",
                                           [FIELD_SECONDS_LEFT] = "left",
                                           [FIELD_MIN] = "min",
                                           [FIELD_MAX] = "max",
                                           [FIELD_BEST_STEP] = "best step",
                                           [FIELD_WRITERS] = "writers",
                                           [FIELD_TITLE] = "title",
                                           [FIELD_PLANNED_STEPS] = "planned",
                                           [FIELD_PID] = "pid",
                                           [FIELD_JOB_ID] = "job",
                                           [FIELD_HOST] = "host",
                                           [FIELD_CPU] = "cpu",
                                           [FIELD_MEMORY] = "memory",
                                           [FIELD_GPU] = "gpu",
                                           [FIELD_GPU_UTIL] = "util",
                                           [FIELD_GPU_MEMORY] = "gpu mem",
                                           [FIELD_FINDINGS] = "findings"};
    if (field.kind == FIELD_BEST)
        return field.higher_first ? "max" : "min";
    return field.kind == FIELD_HPARAM ? field.name->text : headings[field.kind];
}

struct column_layout {
    int sparkline, main, aside;
    struct column_format format;
};

static int layout_width(struct column_layout l)
{
    return l.sparkline + l.main + l.aside + GAP;
}

static bool any_has_sparkline(const struct table *t, const struct name *tag)
{
    for (size_t i = t->list.top; i < list_end(&t->list); i++) {
        const struct series *const s = run_metric(t->rows.rows.at[i].runs[0], tag);
        if (s && chain_count(&s->all) > 1)
            return true;
    }
    return false;
}

static struct column_layout lay_out(const struct table *t, size_t column)
{
    const struct run_field field = t->columns.at[column].field;
    const bool sorted = same_field(t->settings->sort, field);
    const bool has_sparkline =
        field.kind == FIELD_LAST && !t->pane.ui->runs.grouping.rule && any_has_sparkline(t, field.name);
    struct column_layout l = {
        !has_sparkline                                         ? 0
        : t->pane.area.width >= WIDE_SCREEN && !t->hparams.len ? WIDE_SPARKLINE + 1
                                                               : SPARKLINE_WIDTH + 1,
        MIN(text_width(bytes_of(heading_of(field))), column == t->column ? WIDEST_CELL : WIDEST_HEADING) + sorted, 0};
    struct cell_text cell = {0};
    for (size_t i = t->list.top; i < list_end(&t->list); i++)
        describe(&cell, &l.format, t, &t->rows.rows.at[i], field);
    for (size_t i = t->list.top; i < list_end(&t->list); i++) {
        describe(&cell, &l.format, t, &t->rows.rows.at[i], field);
        l.main = MAX(l.main, text_width(buffer_bytes(&cell.main)));
        l.aside = MAX(l.aside, text_width(buffer_bytes(&cell.aside)));
    }
    buffer_free(&cell.main);
    buffer_free(&cell.aside);
    l.main = MIN(l.main, WIDEST_CELL);
    return l;
}

static void write_heading(const struct table *t, size_t column, struct area row, bool on_right)
{
    const struct run_field field = t->columns.at[column].field;
    const bool sorted = same_field(t->settings->sort, field);
    const char *const arrow = !sorted ? "" : t->settings->sort.higher_first != t->settings->reversed ? "↓" : "↑";
    const struct style style =
        column == t->column ? (struct style){.fg = COLOUR_ACCENT, .attributes = BOLD | REVERSE} : FAINT;
    char *const text = xformat("%s%s", heading_of(field), arrow);
    if (on_right)
        area_take_left(&row, MAX(row.width - text_width(bytes_of(text)), 0));
    pen_name(&row, style, bytes_of(text), NULL);
    free(text);
}

/* `a` starts with the two rows of headings. */
static void draw_column(struct table *t, size_t column, struct column_layout l, struct area a)
{
    const struct run_field field = t->columns.at[column].field;
    struct cell_text cell = {0};
    t->columns.at[column].x = a.x;
    t->columns.at[column].width = a.width;
    area_take_left(&a, GAP);
    write_heading(t, column, area_part(a, 0, 1, l.sparkline + l.main, 1), true);
    for (size_t i = t->list.top; i < list_end(&t->list); i++) {
        const struct run_row *const r = &t->rows.rows.at[i];
        const struct series *const s = l.sparkline ? run_metric(r->runs[0], field.name) : NULL;
        struct area row = area_row(a, 2 + (int)(i - t->list.top));
        struct area sparkline = area_take_left(&row, l.sparkline);
        area_take_right(&sparkline, 1);
        if (s)
            pen_sparkline(&sparkline, run_style(run_selection_colour(&t->pane.ui->runs, r->runs[0])), s);
        describe(&cell, &l.format, t, r, field);
        struct area main = area_take_left(&row, l.main);
        area_take_left(&main, MAX(l.main - text_width(buffer_bytes(&cell.main)), 0));
        pen_name(&main, cell.style, buffer_bytes(&cell.main), NULL);
        pen_text(&row, FAINT, buffer_bytes(&cell.aside));
    }
    buffer_free(&cell.main);
    buffer_free(&cell.aside);
}

/* A metric's name stands over its columns, and one word over the hyperparameters. */
static void draw_spans(const struct table *t, struct area row)
{
    for (size_t first = t->first_column, end; first < t->columns.len && t->columns.at[first].width; first = end) {
        const struct run_field field = t->columns.at[first].field;
        int width = 0;
        for (end = first; end < t->columns.len; end++) {
            const struct run_field next = t->columns.at[end].field;
            if (end > first && (field.kind == FIELD_HPARAM ? next.kind != FIELD_HPARAM
                                                           : !run_field_is_metric(next) || next.name != field.name))
                break;
            width += t->columns.at[end].width;
        }
        struct area span = area_part(row, t->columns.at[first].x - row.x + GAP, 0, width - GAP, 1);
        if (field.kind == FIELD_HPARAM)
            pen_puts(&span, FAINT, span.width >= 15 ? "hyperparameters " : span.width >= 7 ? "hparams " : "");
        else if (field.name)
            pen_name(&span, STRONG, name_bytes(field.name), NULL);
        if (field.name && field.kind != FIELD_HPARAM)
            pen_puts(&span, PLAIN, " ");
        if (field.name && span.width < width - GAP)
            area_fill(span, "─", FAINT);
    }
}

static void draw_names(struct table *t, struct area a)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    t->columns.at[0].x = a.x;
    t->columns.at[0].width = a.width;
    write_heading(t, 0, area_part(a, 1 + SYMBOL_WIDTH, 1, a.width, 1), false);
    for (size_t i = t->list.top; i < list_end(&t->list); i++) {
        const struct run_row *const r = &t->rows.rows.at[i];
        const bool shown = run_selection_count_shown(runs, r->runs, r->count) > 0;
        struct area row = list_row(&t->list, i);
        row.width = MIN(row.width, a.width - 1);
        const uint32_t colour = run_selection_colour(runs, r->runs[0]);
        pen_printf(&row, shown ? run_style(colour) : FAINT, "%s ", shown ? run_symbol(colour) : "○");
        const struct name *const label =
            label_set_get(table_labels(t), r->name, t->name_width <= row.width ? LABEL_FULL : LABEL_BRIEF);
        pen_matched(&row,
                    r->count == 1 && r->runs[0] == runs->basis.baseline ? BASELINE
                    : shown                                             ? PLAIN
                                                                        : FAINT,
                    name_bytes(label), run_filter_regex(runs->filter));
    }
}

/* Keeps the cursor's column in sight, with as much as fits before it. */
static void scroll_columns(struct table *t, int room)
{
    const size_t wanted = MAX(t->column, t->pinned);
    size_t first = wanted + 1;
    t->first_column = CLAMP(t->first_column, t->pinned, wanted);
    while (first > t->first_column && (room -= layout_width(lay_out(t, first - 1))) >= 0)
        first--;
    t->first_column = MIN(first, wanted);
}

void table_draw_rows(struct table *t, struct area a)
{
    const struct area whole = a;
    list_place(&t->list, area_part(a, 0, 2, a.width, a.height - 2));
    draw_names(t, area_take_left(&a, MIN(MAX(t->name_width, 4) + SYMBOL_WIDTH + 1, a.width * 2 / 5)));
    for (size_t i = 1; i < t->pinned; i++) {
        const struct column_layout l = lay_out(t, i);
        draw_column(t, i, l, area_take_left(&a, layout_width(l)));
    }
    scroll_columns(t, a.width);
    size_t column = t->first_column;
    for (; column < t->columns.len; column++) {
        const struct column_layout l = lay_out(t, column);
        if (layout_width(l) > a.width && column > t->first_column)
            break;
        draw_column(t, column, l, area_take_left(&a, layout_width(l)));
    }
    draw_spans(t, area_row(whole, 0));
    list_highlight(&t->list, t->pane.focused);

    struct area border = area_part(t->pane.area, 2, t->pane.area.height - 1, t->pane.area.width - 4, 1);
    char *const more = xformat(" %s → ", human_plural(t->columns.len - column, "more column").text);
    if (t->first_column > t->pinned)
        pen_printf(&border, PLAIN, " ← %zu more ", t->first_column - t->pinned);
    if (column < t->columns.len)
        pen_right(&border, 0, PLAIN, more);
    free(more);
}
