#include "format/csv/csv_log.h"

#include "base/limits.h"
#include "format/csv/header.h"

#include <math.h>

struct reading {
    struct cells cells;
    row_values row;
    bool has_stray_text;                /* the row has text in a column of numbers */
    VEC(struct batch_stream *) streams; /* for each column; empty after a new header */
};

static enum head_verdict judge_head(struct line_log *log, struct bytes head, size_t *rows_at)
{
    return csv_find_header(log, &((struct reading *)log->context)->cells, head, rows_at);
}

static const char *split_row(struct line_log *log, struct cells *cells, struct bytes line)
{
    const uint8_t separator = (uint8_t)csv_layout_of(log)->separator;
    for (int lines = 1; !cells_split(cells, line, separator); lines++)
        if (lines == LIMIT_LINES_IN_ROW || !line_log_extend(log, &line))
            return "a quote that is never closed";
    return NULL;
}

static bool has_all_cells(const struct cells *cells, size_t columns)
{
    for (size_t i = columns; i < cells->each.len; i++)
        if (cells->each.at[i].len)
            return false;
    return cells->each.len >= columns;
}

/* Returns NULL, or what is wrong. *has_text tells whether a cell holds anything but a number. */
static const char *read_values(struct line_log *log, struct reading *r, bool *has_text)
{
    struct csv_layout *const layout = csv_layout_of(log);
    const char *fault = NULL;
    for (size_t i = r->streams.len; i < layout->column_count; i++)
        VEC_PUSH(&r->streams, batch_stream_for(&log->builder, layout->columns[i].name, KIND_SCALAR));
    r->row.len = 0;
    r->has_stray_text = false;
    for (size_t i = 0; i < MIN(r->cells.each.len, layout->column_count); i++) {
        struct row_value v = {r->streams.at[i], (enum column_role)layout->columns[i].role};
        enum cell_kind kind = v.role == COLUMN_IGNORED
                                  ? CELL_EMPTY
                                  : cell_read(r->cells.each.at[i], (enum decimal_mark)layout->mark, &v.value);
        /* Spreadsheets use semicolons because the comma is their decimal mark. */
        if (kind == CELL_AMBIGUOUS && layout->separator == ';')
            kind = cell_read(r->cells.each.at[i], MARK_COMMA, &v.value);
        if (kind == CELL_NUMBER)
            VEC_PUSH(&r->row, v);
        else if (kind == CELL_AMBIGUOUS)
            fault =
                "a number like 1,234, whose comma may be a decimal mark or part thousands; save it as 1.234 or 1234";
        else if (kind == CELL_TEXT && v.role == COLUMN_STEP)
            fault = "a step that is not a number";
        *has_text = *has_text || kind == CELL_TEXT;
        r->has_stray_text = r->has_stray_text || (kind == CELL_TEXT && layout->columns[i].has_numbers);
    }
    return fault;
}

/* The step is the sum of the episodes' lengths, and the time counts from the start. */
static int64_t add_episode(struct csv_layout *layout, row_values *row)
{
    VEC_EACH (i, row) {
        int64_t length;
        if (row->at[i].role == COLUMN_CLOCK)
            row->at[i].value += layout->start_time;
        else if (name_is(row->at[i].stream->tag, "l") && step_from_real(row->at[i].value, &length))
            layout->steps = (int64_t)((uint64_t)layout->steps + (uint64_t)length);
    }
    return layout->steps;
}

static bool has_step_column(const struct csv_layout *layout)
{
    for (size_t i = 0; i < layout->column_count; i++)
        if (layout->columns[i].role >= COLUMN_STEP)
            return true;
    return false;
}

static const char *take_line(struct line_log *log, struct bytes line)
{
    struct reading *const r = log->context;
    bool has_text = false;
    if (bytes_trim(line).data[0] == '#')
        return NULL;
    const char *fault = split_row(log, &r->cells, line);
    if (fault)
        return fault;
    fault = read_values(log, r, &has_text);
    if (!r->row.len && has_text && csv_take_header(log, &r->cells)) {
        r->streams.len = 0;
        return NULL;
    }
    struct csv_layout *const layout = csv_layout_of(log);
    if (!r->row.len && !has_text && !fault)
        return NULL;
    if (!has_all_cells(&r->cells, layout->column_count))
        return r->cells.each.len < layout->column_count ? "a row with fewer cells than the header"
                                                        : "a row with more cells than the header";
    if (fault)
        return fault;
    const struct row_value *const source = row_find_step(&r->row);
    int64_t step;
    if (source ? !step_from_real(source->value, &step) : has_text && has_step_column(layout))
        return "a step that is not a number";
    if (!source)
        step = layout->dialect == CSV_MONITOR ? add_episode(layout, &r->row) : line_log_row_number(log);
    row_add_points(&r->row, step, source);
    if (layout->done_column)
        log->out->facts.outcome =
            bytes_is(r->cells.each.at[layout->done_column - 1], "True") ? OUTCOME_DONE : OUTCOME_RUNNING;
    log->rows++;
    return r->has_stray_text ? "text in a column of numbers (the row's other cells are kept)" : NULL;
}

static const struct line_syntax syntax = {judge_head, take_line};

static void reading_free(struct reading *r)
{
    cells_free(&r->cells);
    VEC_FREE(&r->row);
    VEC_FREE(&r->streams);
}

static void read_range(const struct log_range *range, struct source *source, struct batch *out)
{
    struct reading r = {0};
    line_log_read(&syntax, &r, range, source, out);
    reading_free(&r);
}

enum match csv_log_match(struct file_head *head)
{
    struct reading r = {0};
    const bool accepts = file_head_is_text(head) && line_log_accepts(&syntax, &r, head->source);
    reading_free(&r);
    return accepts ? MATCH_TEXT : MATCH_NONE;
}

const struct log_format csv_log_format = {
    .traits.must_prove_itself = true,
    .prepare = line_log_prepare,
    .read = read_range,
    .can_split = line_log_can_split,
    .merge_state = line_log_merge_state,
};
