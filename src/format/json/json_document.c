#include "format/json/json_document.h"

#include "base/decimal.h"
#include "base/human.h"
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

static void add_rows(struct table *t, const json_object *rows)
{
    struct json_row row = {0};
    for (size_t i = 0; i < json_length(rows) && !t->has_learned; i++) {
        json_row_read(&row, trainer_entry_is_summary(json_item(rows, i)) ? NULL : json_item(rows, i), false, t);
        t->state.survey.bad_rows += table_add_row(t) != NULL;
    }
    json_row_free(&row);
}

static void add_sacred_metric(struct table *t, const char *name, const json_object *metric)
{
    t->row.lane = name_of(name);
    for (size_t i = 0; i < json_length(json_member(metric, "values")); i++) {
        struct row_cell time = {table_column(t, bytes_of("timestamp")), FORM_NUMBER};
        t->row.cells.len = 0;
        json_row_add(t, bytes_of("step"), json_item(json_member(metric, "steps"), i));
        json_object *const value = json_item(json_member(metric, "values"), i);
        json_row_add(t, bytes_of(name), json_member(value, "py/object") ? json_member(value, "value") : value);
        if (iso_date_parse(bytes_of(json_text(json_item(json_member(metric, "timestamps"), i))), ZONE_UTC, &time.value))
            VEC_PUSH(&t->row.cells, time);
        table_add_row(t);
    }
}

/* A column is a list or, as pandas writes it, an object whose keys are the rows' numbers. */
static size_t column_length(const json_object *column)
{
    if (json_member(column, "0") && !json_members(json_member(column, "0")))
        return (size_t)json_object_object_length(column);
    return json_members(json_item(column, 0)) ? 0 : json_length(column);
}

static json_object *column_item(const json_object *column, size_t index)
{
    return json_members(column) ? json_member(column, human_exact(number_u64(index)).text) : json_item(column, index);
}

/* Adds the columns of one length as a table. A shorter column, such as validation in every fifth epoch, has its own row
 * numbers. */
static void add_columns(struct table *t, const json_object *columns, size_t length)
{
    VEC(const struct lh_entry *) chosen = {0};
    for (const struct lh_entry *at = json_members(columns); at; at = lh_entry_next(at))
        if (column_length(lh_entry_v(at)) == length && strlen(json_key(at)) <= LIMIT_KEY_BYTES)
            VEC_PUSH(&chosen, at);
    for (size_t i = 0; i < length && !t->has_learned; i++) {
        t->row.cells.len = 0;
        VEC_EACH (j, &chosen)
            json_row_add(t, bytes_of(json_key(chosen.at[j])), column_item(lh_entry_v(chosen.at[j]), i));
        table_add_row(t);
    }
    VEC_FREE(&chosen);
}

static void add_shorter_column(struct table *t, const char *name, const json_object *column)
{
    t->row.lane = name_of(name);
    for (size_t i = 0; i < column_length(column) && strlen(name) <= LIMIT_KEY_BYTES; i++) {
        t->row.cells.len = 0;
        json_row_add(t, bytes_of(name), column_item(column, i));
        table_add_row(t);
    }
    t->row.lane = NULL;
}

static bool add_sacred_metrics(struct table *t, const json_object *metrics)
{
    bool has_any = false;
    for (const struct lh_entry *at = json_members(metrics); at; at = lh_entry_next(at)) {
        if (!json_length(json_member(lh_entry_v(at), "steps")) || !json_length(json_member(lh_entry_v(at), "values")))
            continue;
        add_sacred_metric(t, json_key(at), lh_entry_v(at));
        has_any = true;
    }
    return has_any;
}

/* Lists beside mostly single values are a summary's, with an item for each class. */
static bool add_lists(struct table *t, const json_object *lists)
{
    size_t longest = 0;
    size_t columns = 0;
    size_t others = 0;
    bool has_loss = false;
    for (const struct lh_entry *at = json_members(lists); at; at = lh_entry_next(at)) {
        const size_t length = column_length(lh_entry_v(at));
        longest = MAX(longest, length);
        *(length ? &columns : &others) += 1;
        has_loss = has_loss || (length && metric_is_loss(bytes_of(json_key(at))));
    }
    if (!has_loss && columns <= 4 * others)
        return false;
    add_columns(t, lists, longest);
    for (const struct lh_entry *at = json_members(lists); at; at = lh_entry_next(at))
        if (column_length(lh_entry_v(at)) < longest)
            add_shorter_column(t, json_key(at), lh_entry_v(at));
    return true;
}

/* The number in a key such as 3 or epoch_3. */
static bool read_epoch(const char *key, double *out)
{
    struct bytes rest = bytes_of(key);
    struct bytes word = word_next(&rest);
    word = bytes_is_any_case(word, "epoch") ? word_next(&rest) : word;
    return !rest.len && word.len && isdigit(word.data[0]) && decimal_parse(word, out);
}

static bool add_rows_by_epoch(struct table *t, const json_object *rows)
{
    struct row_cell epoch = {table_column(t, bytes_of("epoch")), FORM_NUMBER};
    for (const struct lh_entry *at = json_members(rows); at; at = lh_entry_next(at))
        if (!json_members(lh_entry_v(at)) || !read_epoch(json_key(at), &epoch.value))
            return false;
    struct json_row row = {0};
    for (const struct lh_entry *at = json_members(rows); at && !t->has_learned; at = lh_entry_next(at)) {
        json_row_read(&row, lh_entry_v(at), false, t);
        if (read_epoch(json_key(at), &epoch.value) && !json_member(lh_entry_v(at), "epoch"))
            VEC_PUSH(&t->row.cells, epoch);
        table_add_row(t);
    }
    json_row_free(&row);
    t->state.survey.has_clear_counter = false; /* classes and ids are numbered too */
    return json_members(rows) != NULL;
}

/* Returns whether the value is a table, or has one within `levels` levels, or one for each phase. */
static bool add_table(struct table *t, const json_object *value, int levels)
{
    if (json_members(json_item(value, 0))) {
        add_rows(t, value);
        return true;
    }
    if (add_sacred_metrics(t, value) || add_lists(t, value) || add_rows_by_epoch(t, value))
        return true;
    bool has_phases = false;
    for (const struct lh_entry *at = json_members(value); at && levels; at = lh_entry_next(at)) {
        const struct bytes key = bytes_of(json_key(at));
        const enum phase phase = phase_in_name(key);
        t->prefix = phase ? name_of(phase_prefix(phase)) : NULL;
        if (phase)
            has_phases = add_table(t, lh_entry_v(at), 0) || has_phases;
        else if (!has_phases && text_mentions(key, "history log metric epoch step record result") &&
                 add_table(t, lh_entry_v(at), levels - 1))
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
    json_object *document;
    struct error err;
    if (!json_read(bytes_trim(source_read(source, log->offset, limit)), &document, &err)) {
        if (name != NAME_ANY && (!may_be_lines || opens_with_list))
            error_set(&source->error, "%s", err.text);
        return otherwise;
    }
    t->state.survey.needs_two_rows = true;
    const bool has_table = add_table(t, document, 2);
    json_object_put(document);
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
