#include "format/table/table_log.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/text_encoding.h"
#include "base/words.h"
#include "format/csv/csv_log.h"
#include "format/detect.h"
#include "format/json/json_document.h"
#include "format/json/json_log.h"
#include "format/table/log_names.h"
#include "format/table/table_state.h"

enum { FIRST_LOOK_BYTES = 16 << 10 };

/* One try at reading a range. */
struct reading {
    struct table_lines lines;
    enum table_name name;
    uint64_t lines_surveyed;
    bool has_zeros; /* at its start, which may be data that NFS has yet to show */
    bool is_final;  /* more of the file could not make it a log, or another kind of log */
};

static bool is_wanted(const struct reading *r, enum log_source source)
{
    return !(r->lines.log.range->refused_sources & SOURCE_BIT(source));
}

/* The first lines, however long, up to any zeros. Empty if the file cannot be a log. */
static struct bytes read_head(struct reading *r, size_t start)
{
    struct source *const source = r->lines.log.source;
    for (size_t len = FIRST_LOOK_BYTES;; len *= 4) {
        struct bytes head = source_read(source, start, len);
        const uint8_t *const zero = head.len ? memchr(head.data, '\0', head.len) : NULL;
        r->has_zeros = zero != NULL;
        r->is_final = head.len == len && !zero;
        head.len = zero ? (size_t)(zero - head.data) : head.len;
        if (r->name == NAME_ANY && len == FIRST_LOOK_BYTES &&
            !text_mentions(head, "step iter itr epoch episode round loss acc reward"))
            return bytes_of("");
        struct bytes rest = head;
        bytes_cut_line(&rest);
        if (!r->is_final || len >= LIMIT_LINE_BYTES || bytes_line_len(rest) ||
            (r->name == NAME_ANY && len >= LIMIT_SURVEYED_BYTES / 4))
            return head;
    }
}

static void explain_other_content(struct reading *r)
{
    struct source *const source = r->lines.log.source;
    const char *const placeholder = r->name != NAME_ANY ? detect_placeholder(source) : NULL;
    const struct bytes start = source_read(source, 0, 4);
    if (placeholder)
        error_set(&source->error, "%s", placeholder);
    else if (r->name != NAME_ANY && start.len == 4 && start.data[0] && !start.data[1] && start.data[2] &&
             !start.data[3])
        error_set(&source->error,
                  "the text is not UTF-8, and has no byte-order mark to say what it is; save it as UTF-8");
    else if (r->name != NAME_ANY && !r->has_zeros && line_log_starts_too_long(source))
        note_add(&r->lines.log.out->notes, name_of("not read, since its first line is past the limit of 4 MiB"));
}

/* Chooses the syntax, and reads the table if it is a document. Returns whether there are lines to take. */
static bool start(struct reading *r)
{
    struct table_lines *const lines = &r->lines;
    struct table *const t = &lines->table;
    const size_t mark = text_utf8_mark_len(source_read(lines->log.source, 0, FIRST_LOOK_BYTES));
    lines->log.offset = mark;
    struct bytes head = read_head(r, mark);
    if (is_wanted(r, SOURCE_JSON) && json_document_starts(head)) {
        t->state.source = SOURCE_JSON;
        const enum document_result result = json_document_read(&lines->log, t, r->name);
        if (result != DOCUMENT_IS_LINES) {
            t->state.source = result == DOCUMENT_READ ? SOURCE_JSON : SOURCE_NONE;
            r->is_final = false;
            return false;
        }
        head = read_head(r, mark); /* the source's window has moved */
    }
    const bool is_json = json_lines_start(head, r->name != NAME_ANY &&
                                                    !log_name_may_be_console(path_base(lines->log.range->path->text)));
    t->state.source = is_json ? SOURCE_JSON : SOURCE_CSV;
    t->state.survey.needs_two_rows = is_json;
    if (is_wanted(r, t->state.source) && (is_json || csv_lines_start(lines, head, r->name == NAME_GIVEN)))
        return true;
    t->state.source = SOURCE_NONE;
    explain_other_content(r);
    return false;
}

/* Called after each line. The verdict must not depend on where a range ends, so read past the end until there is a
 * verdict. */
static enum line_course steer(struct line_log *log, bool was_bad)
{
    struct reading *const r = (struct reading *)log;
    struct table_state *const state = &r->lines.table.state;
    if (r->lines.table.has_learned || (state->is_accepted && log->range->is_sample))
        return COURSE_STOP;
    if (state->is_accepted)
        return COURSE_RANGE;
    state->survey.bad_rows += was_bad;
    if (state->lessons.is_newest_first || !survey_is_complete(&state->survey, log->offset, ++r->lines_surveyed))
        return COURSE_ON;
    r->is_final = true;
    state->is_accepted = survey_accepts(&state->survey, r->name);
    return state->is_accepted ? COURSE_RANGE : COURSE_STOP;
}

static bool is_accepted(const struct reading *r)
{
    const struct table_state *const state = &r->lines.table.state;
    const struct survey *const s = &state->survey;
    const bool has_just_begun = s->rows < 2 && (s->has_header || (s->has_clear_counter && s->has_metric));
    return state->is_accepted || survey_accepts(s, r->name) || (r->lines.log.range->is_sample && has_just_begun);
}

/* Ends the table, and drops the points, the damage and the facts that it gave. */
static void discard(struct table *t, struct batch *out)
{
    const bool had_rows = t->state.source != SOURCE_NONE;
    table_finish(t, out);
    struct batch kept = {.notes = out->notes, .starts_over = out->starts_over, .settles_in = out->settles_in};
    kept.notes.len = had_rows ? 0 : kept.notes.len;
    out->notes = (name_list){0};
    batch_free(out);
    *out = kept;
}

/* Leaves a batch that only skips the file. */
static void refuse(struct reading *r, struct batch *out)
{
    struct source *const source = r->lines.log.source;
    const char *const reason = survey_explain(&r->lines.table.state.survey, r->name);
    discard(&r->lines.table, out);
    if (reason)
        note_add(&out->notes, name_of(reason));
    out->at_tail = true;
    if (source->error.text[0] || (r->has_zeros && r->name != NAME_ANY))
        return; /* so that it is tried again */
    out->first = line_log_print_start(source, 0);
    out->end = source->stamp.size;
    out->doubt_until = r->is_final ? 0 : source->stamp.size + 1;
    table_state_save(&(struct table){0}, bytes_of(""), false, &out->state);
}

/* Returns false if the read must restart with the updated *lessons; see table.h. */
static bool try_reading(const struct log_range *range, struct source *source, struct table_lessons *lessons,
                        struct batch *out)
{
    const char *const base = path_base(range->path->text);
    struct reading r = {{{range, source, out, .offset = range->from, .steer = steer}}};
    struct table *const t = &r.lines.table;
    t->prefix = range->is_given ? NULL : log_name_tag_prefix(range->path);
    t->value_name = range->is_given ? NULL : log_name_metric(base);
    r.name = range->is_given                                                                 ? NAME_GIVEN
             : log_name_is_usual(base) || t->value_name || log_name_is_dvclives(range->path) ? NAME_USUAL
                                                                                             : NAME_ANY;
    table_state_load(t, range->state, range->search);
    t->state.lessons = range->state.len ? t->state.lessons : *lessons;
    out->start = range->from;
    const bool has_lines = range->state.len ? t->state.source != SOURCE_NONE : start(&r);
    r.is_final = r.is_final && !has_lines;
    if (has_lines)
        (t->state.source == SOURCE_CSV ? csv_lines_read : json_lines_read)(&r.lines);
    if (!t->has_learned && !r.is_final)
        table_end(t);
    *lessons = t->state.lessons;
    if (t->has_learned) {
        discard(t, out);
        return false;
    }
    if (!t->state.source && range->state.len) {
        table_finish(t, out);
        out->end = source->stamp.size;
        out->at_tail = true;
        buffer_add(&out->state, range->state);
    } else if (!t->state.source || !is_accepted(&r)) {
        refuse(&r, out);
    } else {
        out->doubt_until = t->state.is_accepted ? out->doubt_until : source->stamp.size + 1;
        t->facts.phase = range->is_given || log_name_is_dvclives(range->path) ? PHASE_NONE : log_name_phase(base);
        table_state_save(t, range->state, range->search, &out->state);
        table_finish(t, out);
    }
    return true;
}

void table_log_read(const struct log_range *range, struct source *source, struct batch *out)
{
    struct log_range tried = *range;
    struct table_lessons lessons = {0};
    while (!try_reading(&tried, source, &lessons, out)) {
        out->starts_over = range->from > 0;
        tried.from = 0;
        tried.state = bytes_of("");
    }
}
