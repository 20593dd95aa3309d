#include "format/json/json_document.h"

#include "base/decimal.h"
#include "base/iso_date.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "format/huggingface/trainer_state.h"
#include "format/json/json_row.h"

#include <ctype.h>

enum { HEAD_BYTES = 16 << 10 };

bool json_document_starts(struct bytes head)
{
    head = bytes_trim(head);
    if (bytes_starts(head, "["))
        return bytes_starts(bytes_trim(bytes_from(head, 1)), "{");
    const struct bytes first_line = bytes_trim(bytes_cut_line(&head));
    return bytes_starts(first_line, "{") &&
           (!head.len || bytes_is(first_line, "{") ||
            (!bytes_ends(first_line, "}") && !bytes_has(head, "\n{") && !bytes_starts(head, "{")));
}

/* Data sets come as large documents too, so one is parsed only if a key near its start is a counter's or a metric's. */
static bool has_telling_key(struct bytes head)
{
    enum { MOST_KEYS = 100 };
    int keys = 0;
    for (bytes_cut(&head, '"'); head.len && keys < MOST_KEYS; bytes_cut(&head, '"')) {
        const struct bytes text = bytes_cut(&head, '"');
        if (!bytes_starts(bytes_trim(head), ":") || text.len > LIMIT_KEY_BYTES)
            continue;
        const struct column column = column_from_name(text);
        keys++;
        if (column.is_metric || (column_counts(&column) && !column.is_vague))
            return true;
    }
    return false;
}

static void add_rows(struct table *t, const struct scanned *rows)
{
    for (const struct scanned *at = scanned_first_item(rows); at && !t->has_learned; at = scanned_next(at)) {
        json_row_read(t, trainer_entry_is_summary(at) ? NULL : at, false);
        t->state.survey.bad_rows += table_add_row(t) != NULL;
    }
}

static void add_sacred_metric(struct table *t, const struct scanned *metric)
{
    const struct scanned *step = scanned_first_item(scanned_member(metric, "steps"));
    const struct scanned *stamp = scanned_first_item(scanned_member(metric, "timestamps"));
    t->row.lane = name_intern(metric->key);
    for (const struct scanned *at = scanned_first_item(scanned_member(metric, "values")); at; at = scanned_next(at)) {
        struct row_cell time = {table_column(t, bytes_of("timestamp")), FORM_NUMBER};
        t->row.cells.len = 0;
        json_row_add(t, bytes_of("step"), step);
        json_row_add(t, metric->key, scanned_member(at, "py/object") ? scanned_member(at, "value") : at);
        if (iso_date_parse(&time.column->hour, scanned_text(stamp), ZONE_UTC, &time.value))
            VEC_PUSH(&t->row.cells, time);
        table_add_row(t);
        step = scanned_next(step);
        stamp = scanned_next(stamp);
    }
}

/* A column is a list or, as pandas writes it, an object whose keys are the rows' numbers. */
static size_t column_length(const struct scanned *column)
{
    const struct scanned *const first = scanned_member(column, "0");
    if (first && !scanned_first_member(first))
        return column->count;
    return scanned_first_member(scanned_first_item(column)) ? 0 : scanned_length(column);
}

typedef VEC(const struct scanned *) scanned_list;

/* Appends a value or NULL for each of the column's rows. */
static void list_column(const struct scanned *column, scanned_list *out)
{
    const size_t first = out->len;
    for (const struct scanned *at = scanned_first_item(column); at; at = scanned_next(at))
        VEC_PUSH(out, at);
    while (out->len < first + column->count)
        VEC_PUSH(out, NULL);
    int64_t row;
    for (const struct scanned *at = scanned_first_member(column); at; at = scanned_next(at))
        if (number_parse_whole(at->key, 0, (int64_t)column->count - 1, &row))
            out->at[first + (size_t)row] = at;
}

/* They all have this length. */
static void add_columns(struct table *t, const struct scanned *const *columns, size_t count, size_t length)
{
    scanned_list cells = {0};
    for (size_t i = 0; length && i < count; i++)
        list_column(columns[i], &cells);
    for (size_t row = 0; row < length && cells.len && !t->has_learned; row++) {
        t->row.cells.len = 0;
        for (size_t i = 0; i < count; i++)
            json_row_add(t, columns[i]->key, cells.at[i * length + row]);
        table_add_row(t);
    }
    VEC_FREE(&cells);
}

static bool add_sacred_metrics(struct table *t, const struct scanned *metrics)
{
    bool has_any = false;
    for (const struct scanned *at = scanned_first_member(metrics); at; at = scanned_next(at)) {
        if (!scanned_length(scanned_member(at, "steps")) || !scanned_length(scanned_member(at, "values")))
            continue;
        add_sacred_metric(t, at);
        has_any = true;
    }
    return has_any;
}

/* The longest columns are one table. A shorter one, such as validation in every fifth epoch, has its own row numbers.
 */
static void add_table_of_columns(struct table *t, const struct scanned *lists, size_t longest)
{
    scanned_list chosen = {0};
    for (const struct scanned *at = scanned_first_member(lists); at; at = scanned_next(at))
        if (column_length(at) == longest)
            VEC_PUSH(&chosen, at);
    add_columns(t, chosen.at, chosen.len, longest);
    VEC_FREE(&chosen);
    for (const struct scanned *at = scanned_first_member(lists); at; at = scanned_next(at)) {
        const size_t length = column_length(at);
        if (length && length < longest) {
            t->row.lane = name_intern(at->key);
            add_columns(t, &at, 1, length);
        }
    }
    t->row.lane = NULL;
}

/* Lists beside mostly single values are a summary's, with an item for each class. */
static bool add_lists(struct table *t, const struct scanned *lists)
{
    size_t longest = 0;
    size_t columns = 0;
    size_t others = 0;
    bool has_loss = false;
    for (const struct scanned *at = scanned_first_member(lists); at; at = scanned_next(at)) {
        const size_t length = column_length(at);
        longest = MAX(longest, length);
        *(length ? &columns : &others) += 1;
        has_loss = has_loss || (length && metric_is_loss(at->key));
    }
    if (!has_loss && columns <= 4 * others)
        return false;
    add_table_of_columns(t, lists, longest);
    return true;
}

/* The number in a key such as 3 or epoch_3. */
static bool read_epoch(struct bytes key, double *out)
{
    struct bytes word = word_next(&key);
    word = bytes_is_any_case(word, "epoch") ? word_next(&key) : word;
    return !key.len && word.len && isdigit(word.data[0]) && decimal_parse(word, out);
}

static bool add_rows_by_epoch(struct table *t, const struct scanned *rows)
{
    struct row_cell epoch = {table_column(t, bytes_of("epoch")), FORM_NUMBER};
    for (const struct scanned *at = scanned_first_member(rows); at; at = scanned_next(at))
        if (!scanned_first_member(at) || !read_epoch(at->key, &epoch.value))
            return false;
    for (const struct scanned *at = scanned_first_member(rows); at && !t->has_learned; at = scanned_next(at)) {
        json_row_read(t, at, false);
        if (read_epoch(at->key, &epoch.value) && !scanned_member(at, "epoch"))
            VEC_PUSH(&t->row.cells, epoch);
        table_add_row(t);
    }
    t->state.survey.has_clear_counter = false; /* classes and ids are numbered too */
    return scanned_first_member(rows) != NULL;
}

/* Returns whether the value is a table, or has one within `levels` levels, or one for each phase. */
static bool add_table(struct table *t, const struct scanned *value, int levels)
{
    if (scanned_first_member(scanned_first_item(value))) {
        add_rows(t, value);
        return true;
    }
    if (add_sacred_metrics(t, value) || add_lists(t, value) || add_rows_by_epoch(t, value))
        return true;
    bool has_phases = false;
    for (const struct scanned *at = scanned_first_member(value); at && levels; at = scanned_next(at)) {
        const enum phase phase = phase_in_name(at->key);
        t->prefix = phase ? name_of(phase_prefix(phase)) : NULL;
        if (phase)
            has_phases = add_table(t, at, 0) || has_phases;
        else if (!has_phases && text_mentions(at->key, "history log metric epoch step record result") &&
                 add_table(t, at, levels - 1))
            return true;
    }
    return has_phases;
}

enum document_result json_document_read(struct line_log *log, struct table *t, enum table_name name)
{
    struct source *const source = log->source;
    const size_t limit = name == NAME_GIVEN ? LIMIT_WHOLE_LOG_BYTES : LIMIT_FOUND_DOCUMENT_BYTES;
    struct bytes head = bytes_trim(source_read(source, log->offset, HEAD_BYTES));
    const bool has_list = bytes_has(head, "[") || text_mentions(head, "\"0\" \"1\" epoch_0\" epoch_1\"");
    const bool is_telling = has_list && (name == NAME_GIVEN || has_telling_key(head));
    const struct bytes first_line = bytes_trim(bytes_cut_line(&head));
    struct bytes first_value = first_line;
    const bool opens_with_list = bytes_cut(&first_value, ':').len && bytes_starts(bytes_trim(first_value), "[");
    const struct bytes second_line = bytes_trim(bytes_cut_line(&head));
    const bool may_be_lines =
        bytes_is(first_line, "[") ? bytes_has(second_line, "}") : !second_line.len && bytes_starts(first_line, "{\"");
    const enum document_result otherwise = may_be_lines ? DOCUMENT_IS_LINES : DOCUMENT_HAS_NO_TABLE;
    if (!is_telling)
        return otherwise;
    if (source_read(source, limit, 1).len) {
        if (!may_be_lines)
            note_add(&log->out->notes, name_format("not read, since it is past the limit of %zu MiB%s", limit >> 20,
                                                   name == NAME_GIVEN ? "" : "; give it as a PATH"));
        return otherwise;
    }
    struct json_scanner scanner = {0};
    struct error err;
    const struct scanned *const document =
        json_scan(&scanner, bytes_trim(source_read(source, log->offset, limit)), &err);
    if (!document) {
        json_scanner_free(&scanner);
        if (name != NAME_ANY && (!may_be_lines || opens_with_list))
            error_set(&source->error, "%s", err.text);
        return otherwise;
    }
    t->state.survey.needs_two_rows = true;
    const bool has_table = add_table(t, document, 2);
    if (has_table && scanner.has_mended)
        note_add(&log->out->notes, name_of(JSON_MENDED_NOTE));
    json_scanner_free(&scanner);
    if (!has_table && !may_be_lines && name == NAME_USUAL &&
        text_mentions(bytes_of(path_base(log->range->path->text)), "history log"))
        note_add(&log->out->notes,
                 name_of("not read, since it has no list of rows, and no list of numbers for each metric"));
    if (!has_table)
        return otherwise;
    log->out->first = line_log_print_start(source, 0);
    log->out->end = source->size;
    log->out->records = t->state.survey.rows + t->held.len;
    log->out->at_tail = true;
    return DOCUMENT_READ;
}
