#include "format/json/json_document.h"

#include "base/human.h"
#include "base/iso_date.h"
#include "base/limits.h"
#include "base/words.h"
#include "format/huggingface/trainer_state.h"
#include "format/json/json_row.h"

enum { HEAD_BYTES = 16 << 10 };

bool json_document_starts(struct bytes head)
{
    head = bytes_trim(head);
    if (bytes_starts(head, "["))
        return bytes_starts(bytes_trim(bytes_from(head, 1)), "{");
    const struct bytes first_line = bytes_trim(bytes_cut(&head, '\n'));
    return bytes_starts(first_line, "{") &&
           (!head.len || bytes_is(first_line, "{") ||
            (!bytes_ends(first_line, "}") && !bytes_has(head, "\n{") && !bytes_starts(head, "{")));
}

/* Data sets come as large documents too, so one is parsed only if a key near its start is a counter's or a metric's. */
static bool has_telling_key(struct bytes head)
{
    for (bytes_cut(&head, '"'); head.len; bytes_cut(&head, '"')) {
        const struct bytes text = bytes_cut(&head, '"');
        if (!bytes_starts(bytes_trim(head), ":") || text.len > LIMIT_SETTING_NAME_BYTES)
            continue;
        const struct column column = column_from_name(text);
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
        json_row_add(t, bytes_of(name), json_item(json_member(metric, "values"), i));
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

/* The columns of one length are a table. A shorter one, such as validation in every fifth epoch, goes by its own rows.
 */
static void add_columns(struct table *t, const json_object *columns, size_t length)
{
    VEC(const struct lh_entry *) chosen = {0};
    for (const struct lh_entry *at = json_members(columns); at; at = lh_entry_next(at))
        if (column_length(lh_entry_v(at)) == length && strlen(json_key(at)) <= LIMIT_SETTING_NAME_BYTES)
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
    for (size_t i = 0; i < column_length(column) && strlen(name) <= LIMIT_SETTING_NAME_BYTES; i++) {
        t->row.cells.len = 0;
        json_row_add(t, bytes_of(name), column_item(column, i));
        table_add_row(t);
    }
    t->row.lane = NULL;
}

/* Returns whether the value is a table, or has one within so many levels. */
static bool add_table(struct table *t, const json_object *value, int levels)
{
    if (json_members(json_item(value, 0))) {
        add_rows(t, value);
        return true;
    }
    size_t longest = 0;
    size_t columns = 0;
    size_t others = 0;
    bool is_sacreds = false;
    for (const struct lh_entry *at = json_members(value); at; at = lh_entry_next(at)) {
        const json_object *const member = lh_entry_v(at);
        if (json_length(json_member(member, "steps")) && json_length(json_member(member, "values"))) {
            add_sacred_metric(t, json_key(at), member);
            is_sacreds = true;
        }
        longest = MAX(longest, column_length(member));
        *(column_length(member) ? &columns : &others) += 1;
    }
    if (is_sacreds)
        return true;
    if (columns && columns >= others) {
        add_columns(t, value, longest);
        for (const struct lh_entry *at = json_members(value); at; at = lh_entry_next(at))
            if (column_length(lh_entry_v(at)) < longest)
                add_shorter_column(t, json_key(at), lh_entry_v(at));
        return true;
    }
    for (const struct lh_entry *at = json_members(value); at && levels; at = lh_entry_next(at))
        if (text_mentions(bytes_of(json_key(at)), "history log metric epoch step record result") &&
            add_table(t, lh_entry_v(at), levels - 1))
            return true;
    return false;
}

enum document_result json_document_read(struct line_log *log, struct table *t, enum table_name name)
{
    struct source *const source = log->source;
    const size_t limit = name == NAME_ANY ? LIMIT_UNNAMED_DOCUMENT_BYTES : LIMIT_WHOLE_LOG_BYTES;
    struct bytes head = bytes_trim(source_read(source, log->offset, HEAD_BYTES));
    const bool has_list = bytes_has(head, "[") || bytes_has(head, "\"0\"");
    const bool is_telling = has_list && (name == NAME_GIVEN || has_telling_key(head));
    const struct bytes first_line = bytes_trim(bytes_cut(&head, '\n'));
    const struct bytes second_line = bytes_trim(bytes_cut(&head, '\n'));
    const bool may_be_lines =
        bytes_is(first_line, "[") ? bytes_has(second_line, "}") : !second_line.len && bytes_starts(first_line, "{\"");
    const enum document_result otherwise = may_be_lines ? DOCUMENT_IS_LINES : DOCUMENT_HAS_NO_TABLE;
    if (!is_telling)
        return otherwise;
    if (source_read(source, limit, 1).len) {
        if (!may_be_lines)
            note_add(&log->out->notes, name_format("not read, since it is past the limit of %zu MiB", limit >> 20));
        return otherwise;
    }
    json_object *document;
    struct error err;
    if (!json_read(bytes_trim(source_read(source, log->offset, limit)), &document, &err)) {
        if (name != NAME_ANY && !may_be_lines)
            error_set(&source->error, "%s", err.text);
        return otherwise;
    }
    t->state.survey.needs_two_rows = true;
    const bool has_table = add_table(t, document, 1);
    json_object_put(document);
    if (!has_table)
        return otherwise;
    log->out->first = line_log_print_start(source, 0);
    log->out->end = source->size;
    log->out->records = t->state.survey.rows + t->held.len;
    log->out->at_tail = true;
    return DOCUMENT_READ;
}
