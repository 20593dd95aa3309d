#include "format/lines/line_log.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "format/detect.h"
#include "io/crc32c.h"

enum { FIRST_LOOK_BYTES = 16 << 10, PRINT_BYTES = 4 << 10 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Comes before the syntax's state. A range that is read in parallel assumes what those before it will leave. */
struct progress {
    uint64_t rows_assumed, rows;
    uint32_t state_assumed; /* a checksum */
    bool counts_rows, is_foreign;
    bool is_sequential; /* each range would have to be read again */
};

static struct progress progress_of(struct bytes state)
{
    struct progress p = {0};
    if (state.len >= sizeof p)
        memcpy(&p, state.data, sizeof p);
    return p;
}

static struct bytes own_state(struct bytes state)
{
    return state.len ? bytes_from(state, sizeof(struct progress)) : state;
}

bool line_log_can_split(struct bytes state)
{
    return state.len && !progress_of(state).is_foreign && !progress_of(state).is_sequential;
}

bool line_log_merge_state(struct buffer *state, struct bytes left)
{
    const struct progress before = progress_of(buffer_bytes(state));
    struct progress after = progress_of(left);
    if (left.len && (after.state_assumed != crc32c_extend(0, own_state(buffer_bytes(state))) ||
                     (after.counts_rows && after.rows_assumed != before.rows)))
        return false;
    after.rows += before.rows - after.rows_assumed;
    buffer_truncate(state, 0);
    if (left.len)
        buffer_add(state, bytes_at(&after, sizeof after));
    buffer_add(state, own_state(left));
    return true;
}

bool line_log_prepare(struct source *source)
{
    const struct bytes head = source_read(source, 0, FIRST_LOOK_BYTES);
    const bool is_wide = bytes_starts(head, "\xFF\xFE") || bytes_starts(head, "\xFE\xFF");
    const uint8_t *const first_return = head.len ? memchr(head.data, '\r', head.len - 1) : NULL;
    const bool only_returns = first_return && !memchr(head.data, '\n', head.len);
    if ((!is_wide && !only_returns) || source->size > LIMIT_WHOLE_LOG_BYTES)
        return true;
    struct buffer spare = {0};
    struct buffer text = {0};
    buffer_add(&text, text_to_utf8(source_read(source, 0, source->size), &spare));
    for (size_t i = 0; !is_wide && i < text.len; i++)
        if (text.at[i] == '\r')
            text.at[i] = '\n';
    buffer_free(&spare);
    source_replace(source, &text);
    return true;
}

bool head_next_line(struct bytes *head, struct bytes *line)
{
    while (head->len && memchr(head->data, '\n', head->len))
        if ((*line = bytes_trim(bytes_cut(head, '\n'))).len)
            return true;
    return false;
}

/* From `offset` through the first line end that is at least `skip` further. With none, all there is up to the limit. */
static struct bytes find_line(struct source *source, uint64_t offset, size_t skip, bool *has_end)
{
    for (size_t wanted = skip + 1;; wanted = MIN(MAX(2 * wanted, FIRST_LOOK_BYTES), LIMIT_LINE_BYTES + 1)) {
        struct bytes window = source_window(source, offset, wanted);
        window.len = MIN(window.len, LIMIT_LINE_BYTES + 1);
        const uint8_t *const end = window.len > skip ? memchr(window.data + skip, '\n', window.len - skip) : NULL;
        *has_end = end != NULL;
        if (end || window.len < wanted || window.len > LIMIT_LINE_BYTES)
            return bytes_at(window.data, end ? (size_t)(end - window.data) + 1 : window.len);
        wanted = window.len;
    }
}

static struct bytes without_end(struct bytes line)
{
    while (line.len && (line.data[line.len - 1] == '\n' || line.data[line.len - 1] == '\r'))
        line.len--;
    return line;
}

bool line_log_extend(struct line_log *log, struct bytes *line)
{
    bool has_end;
    const struct bytes longer = find_line(log->source, log->offset, log->len, &has_end);
    if (!has_end && longer.len <= LIMIT_LINE_BYTES && !log->out->doubt_until)
        log->out->doubt_until = log->source->size + 1;
    log->len = has_end ? longer.len : log->len;
    *line = without_end(bytes_at(longer.data, MIN(longer.len, log->len)));
    return has_end;
}

/* Past the end of the line that `offset` is in, however long. False if it has none yet. */
static bool pass_line(struct source *source, uint64_t *offset)
{
    for (bool has_end = false; !has_end;) {
        const size_t len = find_line(source, *offset, 0, &has_end).len;
        if (!len)
            return false;
        *offset += len;
    }
    return true;
}

static struct fingerprint print_of(struct source *source, uint64_t from, uint64_t to)
{
    struct fingerprint print = {{from, to - from}};
    return source_checksum(source, print.place, &print.crc) ? print : (struct fingerprint){0};
}

static enum head_verdict judge(const struct line_syntax *syntax, struct line_log *log, size_t *rows_at)
{
    const size_t mark = bytes_starts(source_read(log->source, 0, 3), BYTE_ORDER_MARK) ? 3 : 0;
    enum head_verdict verdict = syntax->judge_head ? HEAD_UNFINISHED : HEAD_ACCEPTED;
    for (size_t len = FIRST_LOOK_BYTES; verdict == HEAD_UNFINISHED; len *= 4) {
        const struct bytes head = source_read(log->source, mark, len);
        /* Zeros may be data that NFS has yet to show. */
        const uint8_t *const zero = head.len ? memchr(head.data, '\0', head.len) : NULL;
        verdict = syntax->judge_head(log, bytes_at(head.data, zero ? (size_t)(zero - head.data) : head.len), rows_at);
        if (head.len < len || zero)
            break;
        verdict = verdict == HEAD_UNFINISHED && len >= LIMIT_LINE_BYTES ? HEAD_FOREIGN : verdict;
    }
    *rows_at += mark;
    return verdict;
}

static void note_damage(struct line_log *log, uint64_t end, const char *cause)
{
    damage_note(&log->out->damage, (struct damage){{log->offset, end - log->offset}, cause});
    const struct fingerprint print = print_of(log->source, log->offset, MIN(end, log->offset + LIMIT_LINE_BYTES));
    VEC_PUSH(&log->out->damage_prints, print);
}

/* False at the tail. */
static bool take_next(const struct line_syntax *syntax, struct line_log *log)
{
    bool has_end;
    const struct bytes whole = find_line(log->source, log->offset, 0, &has_end);
    const struct bytes line = without_end(whole);
    const uint8_t *const zero = line.len ? memchr(line.data, '\0', line.len) : NULL;
    uint64_t end = log->offset + whole.len;
    const char *cause = NULL;
    log->len = whole.len;
    if (!has_end && whole.len > LIMIT_LINE_BYTES) {
        if (!pass_line(log->source, &end))
            return false;
        cause = "a line past the limit of 4 MiB";
    } else if (!has_end &&
               !(syntax->is_whole && syntax->is_whole(zero ? bytes_at(line.data, (size_t)(zero - line.data)) : line))) {
        if (bytes_trim(line).len && line.data[0])
            log->out->notice = "its last line has no line end yet, and is left out";
        return false;
    } else if (zero) {
        /* Before the zeros came, what is in front of them may have been taken already. */
        const struct bytes before = bytes_at(line.data, (size_t)(zero - line.data));
        const bool is_taken = syntax->is_whole && syntax->is_whole(before);
        cause = is_taken ? syntax->take_line(log, before) : "zeros in place of text";
        end = is_taken ? log->offset + before.len : end;
        log->out->records += !cause;
    } else if (bytes_trim(line).len) {
        cause = syntax->take_line(log, line);
        end = cause ? end : log->offset + log->len;
        log->out->records += !cause;
    }
    if (cause)
        note_damage(log, end, cause);
    log->offset = end;
    return true;
}

/* Returns whether there are lines to take. */
static bool start(const struct line_syntax *syntax, struct line_log *log, struct progress *progress)
{
    size_t rows_at = 0;
    const enum head_verdict verdict = judge(syntax, log, &rows_at);
    const char *const placeholder = verdict == HEAD_ACCEPTED ? NULL : detect_placeholder(log->source);
    if (placeholder)
        error_set(&log->source->error, "%s", placeholder);
    progress->is_foreign = verdict == HEAD_FOREIGN;
    log->offset = verdict == HEAD_ACCEPTED ? rows_at : 0;
    if (verdict == HEAD_UNFINISHED)
        log->out->doubt_until = log->source->size + 1;
    else
        log->out->first = print_of(log->source, 0, MIN(log->source->size, MAX(rows_at, PRINT_BYTES)));
    return verdict == HEAD_ACCEPTED;
}

void line_log_read(const struct line_syntax *syntax, void *context, const struct log_range *range,
                   struct source *source, struct batch *out)
{
    struct progress progress = progress_of(range->state);
    struct line_log log = {range, source, out, .context = context, .offset = range->from, .rows = progress.rows};
    buffer_add(&log.state, own_state(range->state));
    progress.state_assumed = crc32c_extend(0, buffer_bytes(&log.state));
    progress.rows_assumed = progress.rows;
    log.offset -= range->search;
    bool goes_on = range->search ? pass_line(source, &log.offset) : !progress.is_foreign;
    out->start = !range->search ? range->from : goes_on ? log.offset : UINT64_MAX;
    const bool starts = !range->state.len;
    goes_on = starts ? start(syntax, &log, &progress) : goes_on;
    const bool is_decided = !starts || goes_on || progress.is_foreign;
    const uint32_t state_at_first_row = crc32c_extend(0, buffer_bytes(&log.state));
    while (goes_on && log.offset < range->to && !log_range_is_cancelled(range))
        goes_on = take_next(syntax, &log);
    out->end = progress.is_foreign ? source->size : log.offset;
    out->at_tail = !goes_on;
    if (!progress.is_foreign && log.offset > out->start)
        out->last = print_of(source, log.offset - MIN(log.offset, PRINT_BYTES), log.offset);
    progress.rows = log.rows;
    progress.counts_rows = log.counts_rows;
    progress.is_sequential = log.counts_rows || state_at_first_row != crc32c_extend(0, buffer_bytes(&log.state));
    if (is_decided) {
        buffer_add(&out->state, bytes_at(&progress, sizeof progress));
        buffer_add(&out->state, buffer_bytes(&log.state));
    }
    batch_builder_finish(&log.builder, out);
    buffer_free(&log.state);
}

bool line_log_accepts(const struct line_syntax *syntax, void *context, struct source *source)
{
    struct source copy;
    struct batch batch = {0};
    struct line_log log = {&(struct log_range){.is_given = true}, &copy, &batch, .context = context};
    source_open_memory(&copy, source_read(source, 0, LIMIT_LINE_BYTES));
    line_log_prepare(&copy);
    const bool accepts = judge(syntax, &log, &(size_t){0}) == HEAD_ACCEPTED || batch.facts.standing;
    source_close(&copy);
    batch_builder_finish(&log.builder, &batch);
    batch_free(&batch);
    buffer_free(&log.state);
    return accepts;
}
