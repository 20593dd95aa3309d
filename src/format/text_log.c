#include "format/text_log.h"

#include "base/limits.h"
#include "base/path.h"
#include "format/console/console_log.h"
#include "format/console/entries.h"
#include "format/console/failure.h"
#include "format/console/reader.h"
#include "format/json/json_document.h"
#include "format/lines/line_log.h"
#include "format/table/log_names.h"
#include "format/table/table_log.h"
#include "format/table/table_state.h"

#include <ctype.h>

enum { FIRST_LOOK_BYTES = 16 << 10 };

static bool holds_log(const struct batch *batch)
{
    return batch->facts.source || batch->parts.len;
}

static bool is_table(const struct log_range *range, struct source *source)
{
    struct batch batch = {0};
    table_log_read(&(struct log_range){range->path, .is_given = range->is_given, .is_sample = true, .to = 1}, source,
                   &batch);
    const bool found = holds_log(&batch);
    batch_free(&batch);
    return found;
}

/* Reads only as far as shows it to be a log. */
static struct log_facts sample_console(const struct log_range *range, struct source *source)
{
    struct batch batch = {0};
    if (console_log_may_be(range, source))
        console_log_read(
            &(struct log_range){range->path, .is_given = range->is_given, .is_sample = true, .to = UINT64_MAX}, source,
            &batch);
    const struct log_facts facts = batch.facts;
    batch_free(&batch);
    return facts;
}

static bool is_console(const struct log_range *range, struct source *source)
{
    return sample_console(range, source).source != SOURCE_NONE;
}

/* A job that prints JSON lines is read as a table, and may still end in a traceback. */
static void find_failure_after_rows(struct source *source, struct batch *out)
{
    const uint64_t from = out->end - MIN(out->end, LIMIT_CONSOLE_LINE_BYTES);
    if (source->inflater || bytes_has(source_read(source, out->end - MIN(out->end, 3), 3), "}"))
        return;
    const struct bytes tail = source_read(source, from, (size_t)(out->end - from));
    struct bytes after_rows = tail;
    for (struct bytes rest = tail; rest.len;)
        after_rows = bytes_starts(bytes_cut_line(&rest), "{") ? rest : after_rows;
    failure_find(after_rows, true, &out->facts);
    out->doubt_until = out->facts.cause ? source->stamp.size + 1 : out->doubt_until;
}

/* Keeps what the table's reader has said of the file, unless it is a console after all. */
static void read_as_console(const struct log_range *range, struct source *source, struct batch *out)
{
    struct log_range whole = *range;
    struct batch table = *out;
    whole.from = 0;
    whole.search = false;
    whole.state = bytes_of("");
    *out = (struct batch){0};
    console_log_read(&whole, source, out);
    out->starts_over = range->from > 0;
    /* A console may start with its settings in JSON, and is not read again for each line in case that is a table. */
    const bool is_settled =
        holds_log(out) && source->size > LIMIT_SURVEYED_BYTES && log_name_may_be_console(path_base(range->path->text));
    out->doubt_until = out->doubt_until || is_settled ? out->doubt_until : table.doubt_until;
    for (size_t i = 0; !holds_log(out) && i < table.notes.len; i++)
        note_add(&out->notes, table.notes.at[i]);
    batch_free(&table);
}

/* Whether a line that is no row of the table is a sentence, as a job would print. */
static bool has_message(const struct batch *table, struct source *source)
{
    enum { SAMPLE_BYTES = 200 };
    for (size_t i = 0; table->facts.source == SOURCE_CSV && i < table->damage.len && !source->inflater; i++) {
        struct bytes text = source_read(source, table->damage.at[i].place.offset, SAMPLE_BYTES);
        struct bytes line = bytes_cut_line(&text);
        size_t words = 0;
        while (line.len) {
            const struct bytes word = bytes_cut(&line, ' ');
            words += word.len && isalpha(word.data[0]);
        }
        if (words > 1)
            return true;
    }
    return table->may_be_console;
}

/* Given what the table's reader has made of the range. */
static bool goes_to_console(const struct log_range *range, struct source *source, const struct batch *table)
{
    if (holds_log(table))
        return log_name_may_be_console(path_base(range->path->text)) && has_message(table, source) &&
               is_console(range, source);
    if (table->start != 0 || !console_log_may_be(range, source))
        return false;
    /* It leaves no state when it means to try again, as after zeros. */
    if (!table->state.len && !is_console(range, source))
        return false;
    const bool may_be_unwanted = range->refused_sources & (SOURCE_BIT(SOURCE_JSON) | SOURCE_BIT(SOURCE_CSV));
    return !may_be_unwanted || !is_table(range, source);
}

static void read_range(const struct log_range *range, struct source *source, struct batch *out)
{
    if (reader_owns(range->state)) {
        console_log_read(range, source, out);
        return;
    }
    table_log_read(range, source, out);
    if (out->facts.source == SOURCE_JSON && out->at_tail)
        find_failure_after_rows(source, out);
    if (!(range->refused_sources & SOURCE_BIT(SOURCE_CONSOLE)) && !source->error.text[0] &&
        goes_to_console(range, source, out))
        read_as_console(range, source, out);
}

enum match text_log_match(struct file_head *head)
{
    struct source copy;
    const struct log_range range = {name_of(""), .is_given = true};
    const bool is_document = json_document_starts(source_read(head->source, 0, FIRST_LOOK_BYTES));
    source_open_memory(&copy, source_read(head->source, 0, is_document ? LIMIT_WHOLE_LOG_BYTES : LIMIT_LINE_BYTES));
    line_log_prepare(&copy);
    /* Some faults are taken, so that the reader can name them. */
    bool found = is_table(&range, &copy) || (is_document && copy.error.text[0]);
    /* The copy has been converted if it is UTF-16, but may be only the start of a console. */
    found = found || is_console(&range, copy.size == LIMIT_LINE_BYTES ? head->source : &copy);
    source_close(&copy);
    found = found || (!is_document && file_head_is_text(head) && line_log_starts_too_long(head->source));
    return found ? MATCH_TEXT : MATCH_NONE;
}

bool text_log_may_be(struct source *source, const char *base)
{
    const struct log_range range = {name_of(base)};
    return line_log_prepare(source) && (is_table(&range, source) || is_console(&range, source));
}

bool text_log_has_curves(struct source *source, const char *base)
{
    const struct log_range range = {name_of(base)};
    if (!line_log_prepare(source))
        return false;
    const struct log_facts printed = sample_console(&range, source);
    return (printed.source && !printed.cause) || is_table(&range, source);
}

bool text_log_has_other_stream(const char *path)
{
    const struct name *const other = log_name_other_stream(bytes_of(path));
    if (!other)
        return false;
    struct source source;
    const bool found = source_open(&source, other->text) && is_console(&(struct log_range){other}, &source);
    source_close(&source);
    return found;
}

static bool can_split(struct bytes state)
{
    return !reader_owns(state) && table_state_can_split(state);
}

static bool merge_state(struct buffer *state, struct bytes left)
{
    if (!reader_owns(left))
        return table_state_merge(state, left);
    buffer_truncate(state, 0);
    buffer_add(state, left);
    return true;
}

static void adapt_traits(const struct name *path, struct log_traits *traits)
{
    const char *const base = path_base(path->text);
    traits->role = log_name_is_usual(base) || log_name_is_tabular(base) ? ROLE_LOG : ROLE_CANDIDATE;
}

const struct log_format text_log_format = {
    .traits.role = ROLE_LOG,
    .hides_run_name = true,
    .prepare = line_log_prepare,
    .read = read_range,
    .read_entry = entries_read,
    .can_split = can_split,
    .merge_state = merge_state,
    .name_run = log_name_run,
    .identify_run = log_name_identity,
    .adapt_traits = adapt_traits,
};
