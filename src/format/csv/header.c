#include "format/csv/header.h"

#include "base/alloc.h"
#include "base/distinct_name.h"
#include "base/limits.h"
#include "base/text_encoding.h"
#include "format/json/json.h"

#include <math.h>

static bool has_column(const struct cells *header, const char *name)
{
    VEC_EACH (i, &header->each)
        if (bytes_is(header->each.at[i], name))
            return true;
    return false;
}

/* What a line holds, when split one way. */
struct line_sketch {
    size_t cells, filled, numbers;
    bool has_step, has_metric;
    enum decimal_mark mark;
};

static struct line_sketch sketch_of(const struct cells *cells)
{
    struct line_sketch s = {cells->each.len};
    VEC_EACH (i, &cells->each) {
        const struct bytes cell = cells->each.at[i];
        const enum cell_kind kind = cell_read(cell, MARK_UNKNOWN, &(double){0});
        s.filled += cell.len > 0;
        s.numbers += kind == CELL_NUMBER || kind == CELL_AMBIGUOUS;
        const struct column column = kind == CELL_TEXT ? column_from_name(cell) : (struct column){0};
        s.has_step = s.has_step || (column_counts(&column) && !column.is_vague);
        s.has_metric = s.has_metric || column.is_metric || column_counts(&column);
        s.mark = s.mark || kind == CELL_TEXT ? s.mark : cell_mark(cell);
    }
    return s;
}

static void set_columns(struct table *t, const struct cells *header)
{
    struct csv_layout layout = *csv_layout_of(t);
    struct map taken = {0};
    struct arena scratch = {0};
    const bool is_ray = has_column(header, "training_iteration") && has_column(header, "time_total_s");
    const bool is_monitor = has_column(header, "r") && has_column(header, "l") && has_column(header, "t");
    const bool is_ultralytics = has_column(header, "lr/pg0");
    layout.dialect = is_ray ? CSV_RAY : is_monitor ? CSV_MONITOR : CSV_PLAIN;
    layout.column_count = header->each.len;
    layout.done_column = 0;
    while (layout.column_count && !header->each.at[layout.column_count - 1].len)
        layout.column_count--;
    buffer_truncate(&t->syntax, sizeof layout);
    for (size_t i = 0; i < layout.column_count; i++) {
        const struct bytes text = header->each.at[i];
        const struct name *const name = name_intern(bytes_at(text.data, MIN(text.len, LIMIT_NAME_BYTES)));
        const struct csv_column column = {distinct_name(&taken, &scratch, name),
                                          (is_ray && column_is_ray_internal(text)) ||
                                              (is_ultralytics && bytes_is(text, "time"))};
        layout.done_column = is_ray && bytes_is(text, "done") ? i + 1 : layout.done_column;
        buffer_add(&t->syntax, bytes_at(&column, sizeof column));
    }
    *csv_layout_of(t) = layout;
    map_free(&taken);
    arena_free(&scratch);
}

bool csv_take_header(struct table *t, const struct cells *cells)
{
    const struct csv_layout *const layout = csv_layout_of(t);
    const struct line_sketch s = sketch_of(cells);
    bool repeats = s.cells >= layout->column_count && s.filled <= layout->column_count;
    for (size_t i = 0; repeats && i < layout->column_count; i++)
        repeats = bytes_equal(cells->each.at[i], name_bytes(layout->columns[i].name));
    const bool is_new = !repeats && s.has_step && s.filled > 1 && s.cells <= LIMIT_TABLE_FIELDS;
    if (is_new)
        set_columns(t, cells);
    return repeats || is_new;
}

/* stable-baselines3 starts a monitor file with a comment in JSON. */
static double start_time_in(struct bytes comment, double otherwise)
{
    json_object *comment_json = NULL;
    const bool is_json =
        bytes_starts(comment, "#{") && json_read(bytes_from(comment, 1), &comment_json, &(struct error){0});
    const double time = is_json && json_member(comment_json, "t_start")
                            ? json_object_get_double(json_member(comment_json, "t_start"))
                            : otherwise;
    json_object_put(comment_json);
    return time;
}

/* The separator that gives a step column, or else the most names. */
static uint8_t choose_separator(struct cells *cells, struct bytes line, struct line_sketch *best)
{
    uint8_t chosen = 0;
    bool has_tried_whole = false;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        /* All that the line lacks give the same one cell. */
        const bool is_absent = !line.len || !memchr(line.data, *separator, line.len);
        if (is_absent && has_tried_whole)
            continue;
        has_tried_whole = has_tried_whole || is_absent;
        const struct line_sketch s =
            cells_split(cells, line, (uint8_t)*separator) ? sketch_of(cells) : (struct line_sketch){0};
        if (!chosen || (s.has_step != best->has_step ? s.has_step : s.filled > best->filled)) {
            chosen = (uint8_t)*separator;
            *best = s;
        }
    }
    return chosen;
}

enum head_verdict { HEAD_UNFINISHED, HEAD_FOREIGN, HEAD_ACCEPTED };

/* A name or a comment above the table can look like a header, so it must be confirmed by a row of numbers. */
static enum head_verdict judge_rows(struct cells *cells, struct bytes rest, const struct line_sketch *header,
                                    struct csv_layout *layout)
{
    struct bytes line;
    for (int i = 0; i < LIMIT_LINES_BEFORE_HEADER && head_next_line(&rest, &line); i++) {
        cells_split(cells, line, (uint8_t)layout->separator);
        const struct line_sketch row = sketch_of(cells);
        if (row.numbers && (row.cells >= header->filled || header->has_step)) {
            layout->mark = row.mark;
            return HEAD_ACCEPTED;
        }
        if (row.filled && line.data[0] != '#' && !header->has_step)
            return HEAD_FOREIGN;
        if (i + 1 == LIMIT_LINES_BEFORE_HEADER)
            return HEAD_FOREIGN;
    }
    return HEAD_UNFINISHED;
}

/* A column is numeric if its numbers outnumber its texts at any point in the first rows. */
static void note_numbers(struct csv_layout *layout, struct cells *cells, struct bytes rows)
{
    int *const lead = xcalloc(layout->column_count + 1, sizeof *lead); /* of numbers over text */
    struct bytes row;
    for (int seen = 0; seen < LIMIT_LINES_BEFORE_HEADER && head_next_line(&rows, &row); seen++) {
        cells_split(cells, row, (uint8_t)layout->separator);
        if (cells->each.len > layout->column_count)
            cells_join_brackets(cells);
        for (size_t i = 0; i < layout->column_count && cells->each.len >= layout->column_count; i++) {
            const enum cell_kind kind = cell_read(cells->each.at[i], MARK_POINT, &(double){0});
            lead[i] += (kind == CELL_NUMBER) - (kind == CELL_TEXT);
            layout->columns[i].has_numbers = layout->columns[i].has_numbers || lead[i] > 0;
        }
    }
    free(lead);
}

/* What a job prints may have commas too. */
static bool is_message(struct bytes line)
{
    return bytes_has(line, "] ") || bytes_has(line, "INFO") || bytes_has(line, "Namespace(") ||
           (bytes_has(line, ": ") && !bytes_has(line, "Unnamed: "));
}

bool csv_find_header(struct table_lines *lines, struct cells *cells, struct bytes head, bool is_given)
{
    struct table *const t = &lines->table;
    struct csv_layout layout = {.start_time = NAN};
    struct bytes rest = head;
    for (int i = 0; i < LIMIT_LINES_BEFORE_HEADER; i++) {
        struct bytes line;
        if (!head_next_line(&rest, &line) || !text_is_plain(line) || line.data[0] == '{')
            return false;
        /* An unnamed first column must keep its tab. */
        while (line.data > head.data && line.data[-1] == '\t')
            line = bytes_at(line.data - 1, line.len + 1);
        const bool is_comment = line.data[0] == '#';
        layout.start_time = start_time_in(line, layout.start_time);
        line = bytes_from(line, is_comment); /* NumPy writes the header as a comment */
        struct line_sketch s = {0};
        layout.separator = choose_separator(cells, line, &s);
        const bool is_log =
            (s.has_step && s.filled > 1) || (!is_comment && (s.has_metric || !isnan(layout.start_time)));
        /* "| step | 100 |" is a row of a table that a job has printed. */
        if (((s.numbers || is_message(line)) && !s.has_step) || (s.numbers && line.data[0] == '|') || !s.filled ||
            !(is_log || (is_given && !is_comment && s.filled > 1)))
            continue;
        if (s.cells > LIMIT_TABLE_FIELDS)
            return FAIL(&lines->log.source->error, "it has more columns than the limit of 65,536");
        const enum head_verdict verdict =
            s.filled == 1 && memchr(line.data, ' ', line.len) ? HEAD_FOREIGN : judge_rows(cells, rest, &s, &layout);
        if (verdict == HEAD_FOREIGN)
            continue;
        buffer_add(&t->syntax, bytes_at(&layout, sizeof layout));
        cells_split(cells, line, (uint8_t)layout.separator);
        set_columns(t, cells);
        note_numbers(csv_layout_of(t), cells, rest);
        lines->log.offset += head.len - rest.len;
        t->state.survey.has_header = s.has_step;
        return true;
    }
    return false;
}
