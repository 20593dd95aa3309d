#include "format/lines/line_log.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "base/words.h"

#include <math.h>

enum { FIRST_LOOK_BYTES = 16 << 10, PRINT_BYTES = 4 << 10 };

bool line_log_prepare(struct source *source)
{
    if (bytes_starts(source_read(source, 0, FIRST_LOOK_BYTES), "\x1f\x8b"))
        source_try_inflate(source);
    if (text_is_utf16(source_read(source, 0, FIRST_LOOK_BYTES)) && !source_read(source, LIMIT_WHOLE_LOG_BYTES, 1).len) {
        struct buffer text = {0};
        text_to_utf8(source_read(source, 0, LIMIT_WHOLE_LOG_BYTES), &text);
        source_replace(source, &text);
    }
    return true;
}

bool head_next_line(struct bytes *head, struct bytes *line)
{
    while (bytes_line_len(*head))
        if ((*line = bytes_trim(bytes_cut_line(head))).len)
            return true;
    return false;
}

/* From `offset` through the first line end that is at least `skip` further. With none, all there is up to the limit. */
static struct bytes find_line(struct source *source, uint64_t offset, size_t skip, bool *has_end)
{
    for (size_t wanted = skip + 1;; wanted = MIN(MAX(2 * wanted, FIRST_LOOK_BYTES), LIMIT_LINE_BYTES + 1)) {
        struct bytes window = source_window(source, offset, wanted);
        window.len = MIN(window.len, LIMIT_LINE_BYTES + 1);
        const size_t len = window.len > skip ? bytes_line_len(bytes_from(window, skip)) : 0;
        const bool is_all = window.len < wanted || window.len > LIMIT_LINE_BYTES;
        /* A \r at the end of the window may be the first half of a line's end. */
        *has_end = len && (is_all || skip + len < window.len || !bytes_ends(window, "\r"));
        if (*has_end || is_all)
            return bytes_at(window.data, *has_end ? skip + len : window.len);
        wanted = window.len;
    }
}

bool line_log_starts_too_long(struct source *source)
{
    bool has_end;
    return find_line(source, 0, 0, &has_end).len > LIMIT_LINE_BYTES;
}

static struct bytes without_end(struct bytes line)
{
    while (line.len && (line.data[line.len - 1] == '\n' || line.data[line.len - 1] == '\r'))
        line.len--;
    return line;
}

/* Whether the last line may yet go on. */
static bool may_grow(const struct line_log *log)
{
    const struct source *const source = log->source;
    if (source->inflater)
        return source_is_cut_short(source);
    const double wait = LOG_QUIET_SECONDS - source_quiet_seconds(source);
    log->out->settles_in = fmax(wait, 0);
    return wait > 0 || source->size % LOG_WRITE_BLOCK == 0;
}

bool line_log_extend(struct line_log *log, struct bytes *line)
{
    bool has_end;
    const struct bytes longer = find_line(log->source, log->offset, log->len, &has_end);
    const bool is_last = !has_end && longer.len <= LIMIT_LINE_BYTES;
    log->awaits_more = is_last && may_grow(log);
    if (is_last && !log->awaits_more)
        log->out->doubt_until = log->source->stamp.size + 1;
    const bool extends = has_end || (is_last && !log->awaits_more && longer.len > log->len);
    log->len = extends ? longer.len : log->len;
    *line = without_end(bytes_at(longer.data, MIN(longer.len, log->len)));
    return extends;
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
    /* A compressed file is read anew after any change, and going back in it is slow. */
    return !source->inflater && source_checksum(source, print.place, &print.crc) ? print : (struct fingerprint){0};
}

struct fingerprint line_log_print_start(struct source *source, uint64_t offset)
{
    return print_of(source, 0, MIN(source->size, MAX(offset, PRINT_BYTES)));
}

struct fingerprint line_log_print_before(struct source *source, uint64_t offset)
{
    return print_of(source, offset - MIN(offset, PRINT_BYTES), offset);
}

static void note_damage(struct line_log *log, uint64_t end, const char *cause)
{
    damage_note(&log->out->damage, (struct extent){log->offset, end - log->offset}, cause);
    const struct fingerprint print = print_of(log->source, log->offset, MIN(end, log->offset + LIMIT_LINE_BYTES));
    VEC_PUSH(&log->out->damage_prints, print);
    /* If a \n comes next, that is part of the same bad line. */
    if (end == log->source->size && bytes_is(source_read(log->source, end - 1, 1), "\r"))
        log->out->doubt_until = log->source->stamp.size + 1;
}

/* A last line with no end is taken once its file is finished, and at once if it shows a NaN. Should the file grow after
 * all, it is read anew. */
static bool take_last(const struct line_syntax *syntax, struct line_log *log, struct bytes line)
{
    if (!bytes_trim(line).len || !line.data[0])
        return false;
    const bool is_tried =
        !memchr(line.data, '\0', line.len) && (!may_grow(log) || words_include(line, "nan inf infinity"));
    const bool is_taken = is_tried && !syntax->take_line(log, line) && !log->awaits_more;
    log->out->doubt_until = is_tried ? log->source->stamp.size + 1 : log->out->doubt_until;
    log->out->records += is_taken;
    log->offset += is_tried && !log->awaits_more ? log->len : 0;
    if (!is_taken)
        log->out->notice = name_of(is_tried ? "its last line is unfinished, and is left out"
                                            : "its last line has no line end, and is left out as it may be unfinished");
    return false;
}

/* False at the tail. */
static bool take_next(const struct line_syntax *syntax, struct line_log *log, bool *was_bad)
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
        return take_last(syntax, log, line);
    } else if (zero) {
        /* Before the zeros came, what is in front of them may have been taken already. */
        const struct bytes before = bytes_at(line.data, (size_t)(zero - line.data));
        const bool is_taken = syntax->is_whole && syntax->is_whole(before);
        cause = is_taken ? syntax->take_line(log, before) : "zeros in place of text";
        end = is_taken ? log->offset + before.len : end;
        log->out->records += !cause;
    } else if (bytes_trim(line).len) {
        cause = syntax->take_line(log, line);
        if (log->awaits_more) {
            log->out->notice = name_of("its last row ends within quotes, and is left out");
            return false;
        }
        end = cause ? end : log->offset + log->len;
        log->out->records += !cause;
    }
    if (cause)
        note_damage(log, end, cause);
    log->offset = end;
    *was_bad = cause != NULL;
    return true;
}

void line_log_read(const struct line_syntax *syntax, struct line_log *log)
{
    const struct log_range *const range = log->range;
    struct batch *const out = log->out;
    log->offset -= range->search;
    bool goes_on = !range->search || pass_line(log->source, &log->offset);
    out->start = !range->search ? range->from : goes_on ? log->offset : UINT64_MAX;
    if (range->from == 0)
        out->first = line_log_print_start(log->source, log->offset);
    enum line_course course = range->from == 0 ? COURSE_ON : COURSE_RANGE;
    while (goes_on && (course == COURSE_ON || (course == COURSE_RANGE && log->offset < range->to)) &&
           !log_range_is_cancelled(range)) {
        bool was_bad = false;
        goes_on = take_next(syntax, log, &was_bad);
        course = log->steer && goes_on ? log->steer(log, was_bad) : COURSE_RANGE;
    }
    out->end = log->offset;
    out->at_tail = !goes_on;
    if (log->offset > out->start)
        out->last = line_log_print_before(log->source, log->offset);
}
