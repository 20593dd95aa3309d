#include "format/csv/csv_log.h"

#include "base/limits.h"
#include "format/console/failure_sign.h"
#include "format/csv/header.h"

#include <ctype.h>

struct reading {
    struct cells cells;
    bool has_text;                /* in the row */
    bool has_stray_text;          /* in a column of numbers */
    VEC(struct column *) columns; /* empty after a new header */
};

bool csv_lines_start(struct table_lines *lines, struct bytes head, bool is_given)
{
    struct cells cells = {0};
    const bool found = csv_find_header(lines, &cells, head, is_given);
    cells_free(&cells);
    return found;
}

static const char *split_row(struct line_log *log, struct cells *cells, struct bytes line)
{
    const uint8_t separator = (uint8_t)csv_layout_of(table_of(log))->separator;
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

static void find_columns(struct table *t, struct reading *r)
{
    const struct csv_layout *const layout = csv_layout_of(t);
    for (size_t i = r->columns.len; i < layout->column_count; i++) {
        const struct name *const name = layout->columns[i].name;
        const bool is_clock = layout->dialect == CSV_MONITOR && name_is(name, "t");
        VEC_PUSH(&r->columns, table_column(t, layout->columns[i].is_ignored ? bytes_of("")
                                              : is_clock                    ? bytes_of("timestamp")
                                                                            : name_bytes(name)));
    }
}

/* Fills the table's row. Returns NULL, or what is wrong. */
static const char *read_cells(struct table *t, struct reading *r, size_t *numbers)
{
    const struct csv_layout *const layout = csv_layout_of(t);
    const char *fault = NULL;
    find_columns(t, r);
    t->row.cells.len = 0;
    r->has_text = r->has_stray_text = false;
    VEC_RESERVE(&t->row.cells, layout->column_count);
    for (size_t i = 0; i < MIN(r->cells.each.len, layout->column_count); i++) {
        const struct bytes text = r->cells.each.at[i];
        struct column *const column = r->columns.at[i];
        double value = 0;
        enum cell_kind kind =
            column->role == COLUMN_IGNORED ? CELL_EMPTY : cell_read(text, (enum decimal_mark)layout->mark, &value);
        /* Spreadsheets use semicolons because the comma is their decimal mark. */
        if (kind == CELL_AMBIGUOUS && layout->separator == ';')
            kind = cell_read(text, MARK_COMMA, &value);
        if (kind == CELL_AMBIGUOUS)
            fault = "a number like 1,234, whose comma may be a decimal mark or a thousands separator; save it as 1.234 "
                    "or 1234";
        else if (kind == CELL_NUMBER)
            t->row.cells.at[t->row.cells.len++] = (struct row_cell){column, FORM_NUMBER, value};
        else if (kind == CELL_TEXT)
            t->row.cells.at[t->row.cells.len++] = (struct row_cell){column, FORM_TEXT, 0, text};
        *numbers += kind == CELL_NUMBER;
        r->has_text = r->has_text || kind == CELL_TEXT;
        r->has_stray_text =
            r->has_stray_text || (kind == CELL_TEXT && layout->columns[i].has_numbers && !column_may_hold_text(column));
    }
    return fault;
}

/* The step is the sum of the episodes' lengths, and the time counts from the start. */
static void add_episode(struct table *t)
{
    struct csv_layout *const layout = csv_layout_of(t);
    VEC_EACH (i, &t->row.cells) {
        struct row_cell *const cell = &t->row.cells.at[i];
        int64_t length;
        if (cell->column->role == COLUMN_CLOCK)
            cell->value += layout->start_time;
        else if (name_is(cell->column->name, "l") && step_from_real(cell->value, &length))
            layout->steps = steps_add(layout->steps, length);
    }
    VEC_PUSH(&t->row.cells, (struct row_cell){table_column(t, bytes_of("step")), FORM_NUMBER, (double)layout->steps});
}

static const char *take_line(struct line_log *log, struct bytes line)
{
    struct reading *const r = log->context;
    struct table *const t = table_of(log);
    size_t numbers = 0;
    if (bytes_trim(line).data[0] == '#')
        return NULL;
    const char *fault = split_row(log, &r->cells, line);
    if (fault)
        return fault;
    if (!has_all_cells(&r->cells, csv_layout_of(t)->column_count))
        cells_join_brackets(&r->cells);
    fault = read_cells(t, r, &numbers);
    if (!numbers && r->has_text && csv_take_header(t, &r->cells)) {
        r->columns.len = 0;
        return NULL;
    }
    const struct csv_layout *const layout = csv_layout_of(t);
    const bool is_prose =
        !numbers && r->cells.each.len == 1 && layout->column_count > 1 && isalpha(bytes_trim(line).data[0]);
    log->out->may_be_console |= is_prose && (!t->state.survey.has_counter || failure_sign_of(line));
    if (is_prose || (!numbers && !r->has_text && !fault))
        return NULL;
    if (!has_all_cells(&r->cells, layout->column_count))
        return r->cells.each.len < layout->column_count ? "a row with fewer cells than the header"
                                                        : "a row with more cells than the header";
    if (!fault && layout->dialect == CSV_MONITOR)
        add_episode(t);
    fault = fault ? fault : table_add_row(t);
    if (!fault && layout->done_column)
        t->facts.outcome = bytes_is(r->cells.each.at[layout->done_column - 1], "True") ? OUTCOME_DONE : OUTCOME_RUNNING;
    return fault || !r->has_stray_text ? fault : "text in a column of numbers (the row's other cells are kept)";
}

void csv_lines_read(struct table_lines *lines)
{
    struct reading r = {0};
    lines->log.context = &r;
    line_log_read(&(struct line_syntax){take_line}, &lines->log);
    cells_free(&r.cells);
    VEC_FREE(&r.columns);
}
