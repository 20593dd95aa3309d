#include "format/console/console_log.h"

#include "base/path.h"
#include "base/text_encoding.h"
#include "base/words.h"
#include "format/console/reader.h"
#include "format/console/terminal_text.h"
#include "format/lines/line_log.h"
#include "format/table/log_names.h"

#include <math.h>

enum { FIRST_LOOK_BYTES = 16 << 10, TEXT_SAMPLE_BYTES = 256 };

struct reading {
    struct console_reader reader;
    const struct log_range *range;
    struct source *source;
    struct batch *out;
    uint64_t offset;
    struct batch_stream *entries; /* NULL if the text is not kept */
};

static enum console_name name_of_file(const struct log_range *range)
{
    const char *const base = path_base(range->path->text);
    return range->is_given                                                                             ? CONSOLE_GIVEN
           : log_name_is_output(base)                                                                  ? CONSOLE_OUTPUT
           : log_name_is_usual(base) || log_name_is_generic(base) || bytes_has(bytes_of(base), ".log") ? CONSOLE_LOG
                                                                                                       : CONSOLE_ANY;
}

bool console_log_may_be(const struct log_range *range, struct source *source)
{
    const struct bytes head = source_read(source, 0, FIRST_LOOK_BYTES);
    if (range->is_given)
        return !head.len || !memchr(head.data, '\0', MIN(head.len, TEXT_SAMPLE_BYTES));
    return log_name_may_be_console(path_base(range->path->text)) &&
           (name_of_file(range) != CONSOLE_ANY || rewrite_has_pattern() ||
            text_mentions(head, "step iter epoch episode loss acc train torch cuda traceback"));
}

static bool has_given_up(const struct console_reader *r)
{
    return !r->state.lessons.is_run &&
           r->state.bytes_searched >
               (r->name == CONSOLE_ANY ? LIMIT_CONSOLE_SEARCH_ANY_BYTES : LIMIT_CONSOLE_SEARCH_BYTES);
}

static void open_entries(struct reading *g)
{
    struct console_reader *const r = &g->reader;
    /* NAME.err may hold nothing but warnings, and still belongs with NAME.out. */
    const bool keeps_text = !g->range->is_sample && (r->state.lessons.is_run || r->name >= CONSOLE_OUTPUT);
    g->entries = keeps_text ? batch_stream_for(&r->curves.builders[0], name_of("console"), KIND_CONSOLE) : NULL;
}

/* `line` has its end, if it has one. */
static void take_line(struct reading *g, struct bytes line, bool is_understood)
{
    struct console_reader *const r = &g->reader;
    struct bytes text = line;
    text.len -= bytes_ends(text, "\n");
    text.len -= bytes_ends(text, "\r");
    const bool is_empty = is_understood && reader_take_line(r, text);
    const uint64_t start = r->state.is_in_long_line ? r->state.long_line_start : g->offset;
    g->offset += line.len;
    entries_take_line(&r->state.entry,
                      &(struct printed_line){{start, g->offset - start},
                                             terminal_line_is_transient(line),
                                             is_empty,
                                             r->state.step,
                                             is_understood ? r->time : (double)NAN},
                      g->entries);
    r->state.bytes_searched += is_understood ? line.len : 0;
    r->state.is_in_long_line = false;
    g->out->records += r->state.lessons.is_run;
}

/* Returns the last line if it has no end yet, and sets at_tail. A last \r may be the first half of one. */
static struct bytes take_lines(struct reading *g)
{
    struct console_reader *const r = &g->reader;
    enum { WANTED = LIMIT_CONSOLE_LINE_BYTES + 2 };
    while (g->offset < g->range->to && !r->has_learned && !has_given_up(r) && !log_range_is_cancelled(g->range)) {
        const struct bytes window = source_read(g->source, g->offset, WANTED);
        const size_t len = bytes_line_len(window);
        const bool has_end = len && (len < window.len || !bytes_ends(window, "\r"));
        if (has_end) {
            take_line(g, bytes_at(window.data, len), !r->state.is_in_long_line && len <= LIMIT_CONSOLE_LINE_BYTES);
        } else if (window.len < WANTED) {
            g->out->at_tail = true;
            return window;
        } else {
            r->state.long_line_start = r->state.is_in_long_line ? r->state.long_line_start : g->offset;
            r->state.is_in_long_line = true;
            g->offset += LIMIT_CONSOLE_LINE_BYTES;
        }
    }
    return bytes_of("");
}

static struct batch *batch_of_writer(struct reading *g, const struct name *name)
{
    VEC_EACH (i, &g->out->parts)
        if (g->out->parts.at[i]->run_id == name)
            return g->out->parts.at[i];
    VEC_PUSH(&g->out->parts, xmalloc(sizeof(struct batch)));
    *VEC_LAST(&g->out->parts) = (struct batch){.run_id = name, .is_writer = true, .has_all_facts = true};
    return VEC_LAST(&g->out->parts);
}

static void drain_into(struct reading *g, size_t builder, struct batch *out, bool is_provisional)
{
    const size_t before = out->blocks.len;
    curves_drain(&g->reader.curves, builder, out);
    for (size_t i = before; i < out->blocks.len; i++)
        out->blocks.at[i].is_provisional = is_provisional;
}

static void drain(struct reading *g, bool is_provisional)
{
    const struct console_reader *const r = &g->reader;
    bool has_extras[LIMIT_CONSOLE_WRITERS] = {false};
    VEC_EACH (i, &r->curves.list)
        has_extras[r->curves.list.at[i].writer] |= r->curves.list.at[i].is_extra && !r->curves.is_muted;
    drain_into(g, 0, g->out, is_provisional);
    VEC_EACH (i, &r->writers)
        if (has_extras[i])
            drain_into(g, 1 + i, batch_of_writer(g, r->writers.at[i].name), is_provisional);
    open_entries(g);
}

static bool is_quiet_for(const struct reading *g, double seconds)
{
    return g->range->is_complete || g->source->inflater || source_quiet_seconds(g->source) >= seconds;
}

static bool is_quiet(const struct reading *g)
{
    return is_quiet_for(g, LOG_QUIET_SECONDS);
}

/* Until then, the job may have caught its last error and be at work. */
static bool is_overdue(const struct reading *g)
{
    enum { PAUSES = 3 };
    return is_quiet_for(g, fmax(LOG_QUIET_SECONDS, PAUSES * g->reader.state.clock.longest_pause));
}

/* Adds what later text may change: the last line if it has no end, and each curve's latest point. */
static void take_tail(struct reading *g, struct bytes last)
{
    struct console_reader *const r = &g->reader;
    const uint64_t end = g->offset + last.len;
    const uint64_t records = g->out->records;
    const bool is_understood =
        !r->state.is_in_long_line && last.len <= LIMIT_CONSOLE_LINE_BYTES &&
        (bytes_ends(last, "\r") || (is_quiet(g) && end % LOG_WRITE_BLOCK) || reader_line_is_whole(r, last));
    if (last.len || r->state.is_in_long_line)
        take_line(g, last, is_understood);
    g->out->records = records;
    g->out->changes_unseen = r->state.lessons.is_run && last.len && !is_understood && !is_quiet(g);
    reader_release(r);
    curves_flush(&r->curves);
    entries_flush(&r->state.entry, end, g->entries);
    drain(g, true);
}

static void check_stamps(struct console_reader *r)
{
    double *const known = &r->state.lessons.first_stamp_by;
    const double earlier = clock_correct_guess(&r->state.clock, r->modified);
    if (earlier > 0 && (*known == 0 || earlier < *known)) {
        *known = earlier;
        r->has_learned = true;
    }
}

static void add_notes(const struct console_reader *r, name_list *notes)
{
    const struct step_tracker *const t = &r->writers.at[r->state.leader].steps;
    if (!r->state.lessons.is_run)
        return;
    if (r->curves.list.len == LIMIT_CONSOLE_TAGS)
        note_add(notes, name_format("names past the limit of %d are left out", LIMIT_CONSOLE_TAGS));
    if (r->state.has_extra_writers)
        note_add(notes, name_format("ranks past the limit of %d are left out", LIMIT_CONSOLE_WRITERS - 1));
    if (t->line_count > 1 && t->axis <= AXIS_LINES)
        note_add(notes, name_of("its lines show no step, so they are numbered from 1"));
}

static void conclude(struct reading *g)
{
    struct batch *const out = g->out;
    out->has_all_facts = true;
    out->changes_unseen |= !reader_report(&g->reader, out->at_tail && is_overdue(g), &out->facts);
    out->facts.claim.job_id = job_id_of_console(&g->reader.state.job_id, path_base(g->range->path->text));
    add_notes(&g->reader, &out->notes);
    VEC_EACH (i, &out->parts)
        out->parts.at[i]->facts = (struct log_facts){out->facts.source, .unit = out->facts.unit};
    if (g->range->from == 0)
        out->first = line_log_print_start(g->source, 0);
    out->last = line_log_print_before(g->source, out->end);
}

/* Returns false if the read must start again with the updated *lessons. */
static bool try_reading(const struct log_range *range, struct source *source, struct console_lessons *lessons,
                        struct batch *out)
{
    struct reading g = {{.name = name_of_file(range), .modified = file_stamp_modified(&source->stamp)},
                        range,
                        source,
                        out,
                        range->from};
    struct console_reader *const r = &g.reader;
    reader_load(r, range->state);
    if (!range->state.len)
        r->state.lessons = *lessons;
    if (range->from == 0)
        g.offset = r->state.entry.start = r->state.entry.lines_end =
            text_utf8_mark_len(source_read(source, 0, TEXT_SAMPLE_BYTES));
    r->curves.is_muted = !r->state.lessons.is_run;
    open_entries(&g);
    r->seeks_outputs = g.entries != NULL;
    const struct bytes last = take_lines(&g);
    r->seeks_outputs = false;
    if (out->at_tail)
        check_stamps(r);
    const bool learned_for_good = r->has_learned;
    out->start = range->from;
    out->end = has_given_up(r) ? MAX(source->stamp.size, g.offset) : g.offset;
    reader_save(r, &out->state);
    drain(&g, false);
    if (out->at_tail && !r->has_learned)
        take_tail(&g, last);
    out->at_tail = out->at_tail || has_given_up(r);
    /* A lesson from a line that may yet go on holds only until it does. */
    if (r->has_learned && !learned_for_good)
        out->doubt_until = source->stamp.size + 1;
    conclude(&g);
    *lessons = r->state.lessons;
    const bool is_final = !r->has_learned || (range->is_sample && lessons->is_run);
    reader_free(r);
    return is_final;
}

void console_log_read(const struct log_range *range, struct source *source, struct batch *out)
{
    struct log_range tried = *range;
    struct console_lessons lessons = {0};
    while (!try_reading(&tried, source, &lessons, out)) {
        const uint64_t doubt_until = out->doubt_until;
        batch_free(out);
        out->doubt_until = doubt_until;
        out->starts_over = range->from > 0;
        tried.from = 0;
        tried.state = bytes_of("");
    }
}
