#include "format/console/failure.h"

#include "data/secrets.h"
#include "format/console/terminal_text.h"

/* A frame has its source and a line of carets under it, and other ranks may print in between. */
enum { FRAME_LINES = 3, TRACEBACK_LINES = 24, PYTHON_BUFFER_BYTES = 8192, CLOSING_LINES = 2 };

struct report {
    struct failure_line line;
    enum failure_weight weight;
    enum traceback_top severity;
};

static bool replaces(const struct failure_watch *w, const struct report *r, enum failure_cause cause)
{
    const bool was_fatal = w->severity > TOP_FUNCTION;
    if (!w->weight || (w->progress_lines && r->weight == WEIGHT_SCHEDULER))
        return true;
    /* A job that hangs after an exception runs into its time limit, and srun cancels the other ranks. */
    if (r->weight == WEIGHT_SCHEDULER)
        return w->weight == WEIGHT_SCHEDULER
                   ? w->cause == CAUSE_CANCELLED
                   : w->weight < WEIGHT_EXCEPTION || !was_fatal || w->cause == CAUSE_CANCELLED;
    if (r->weight != w->weight || r->weight != WEIGHT_EXCEPTION)
        return r->weight > w->weight;
    if (w->is_chained)
        return w->cause == CAUSE_ERROR || cause == w->cause;
    return !was_fatal || w->is_closed || (!r->line.has_rank && r->severity > TOP_FUNCTION);
}

static void set_detail(struct failure_watch *w, struct bytes text)
{
    struct buffer spare = {0};
    text = secrets_mask_text(text, &spare);
    size_t len = MIN(text.len, LIMIT_CONSOLE_DETAIL_BYTES);
    while (len && len < text.len && (text.data[len] & 0xC0U) == 0x80)
        len--;
    memcpy(w->detail, text.data, len);
    w->detail[len] = '\0';
    buffer_free(&spare);
}

static void take_report(struct failure_watch *w, struct report r)
{
    const enum failure_cause cause = failure_cause_in(r.line.text);
    if (replaces(w, &r, cause)) {
        w->weight = r.weight;
        w->cause = cause;
        set_detail(w, r.line.text);
    }
    w->is_closed = r.weight == WEIGHT_LAUNCHER && r.line.sign == SIGN_EXCEPTION;
    w->severity = MAX(w->severity, r.severity);
    w->progress_lines = 0;
}

static void take_exception(struct failure_watch *w, struct failure_line line)
{
    const bool follows_frames = w->top && w->lines_left > TRACEBACK_LINES - FRAME_LINES;
    if (!w->lines_left || (line.sign == SIGN_BARE_NAME && !follows_frames))
        return;
    const enum traceback_top top = line.has_rank && w->top == TOP_SCRIPT ? TOP_OTHER : MAX(w->top, TOP_FUNCTION);
    if (!w->is_harmless)
        take_report(w, (struct report){line, failure_weight_of(line.text), top});
    w->unfinished -= w->unfinished > 0;
    w->lines_left = w->unfinished ? TRACEBACK_LINES - FRAME_LINES : 0;
    w->is_chained = false;
}

static void take_frame(struct failure_watch *w, enum failure_sign sign)
{
    if (!w->lines_left && sign != SIGN_SYNTAX_FRAME)
        return;
    if (!w->lines_left || !w->top)
        w->top = sign == SIGN_FRAME ? TOP_FUNCTION : sign == SIGN_MODULE_FRAME ? TOP_OTHER : TOP_SCRIPT;
    w->lines_left = TRACEBACK_LINES;
}

static void start_traceback(struct failure_watch *w, enum failure_sign sign)
{
    /* What announces a traceback leaves `top` unset, so that the traceback keeps what it said. */
    const bool is_announced = w->lines_left && !w->top;
    w->is_chained = sign == SIGN_CHAIN || (is_announced && w->is_chained);
    w->is_harmless = sign == SIGN_HARMLESS_NEXT || ((is_announced || w->is_chained) && w->is_harmless);
    w->unfinished = MIN((w->lines_left ? w->unfinished : 0) + (sign == SIGN_TRACEBACK), TRACEBACK_LINES);
    w->top = TOP_UNSEEN;
    w->lines_left = TRACEBACK_LINES;
}

static void take_sign(struct failure_watch *w, struct failure_line line)
{
    if (line.sign <= SIGN_TRACEBACK)
        start_traceback(w, line.sign);
    else if (line.sign <= SIGN_FRAME)
        take_frame(w, line.sign);
    else if (line.sign >= SIGN_EXCEPTION)
        take_exception(w, line);
    else
        take_report(w, (struct report){line,
                                       line.sign == SIGN_SCHEDULER  ? WEIGHT_SCHEDULER
                                       : line.sign == SIGN_LAUNCHER ? WEIGHT_LAUNCHER
                                                                    : WEIGHT_CONSEQUENCE,
                                       TOP_OTHER});
}

void failure_take_line(struct failure_watch *w, struct bytes printed)
{
    struct buffer plain = {0};
    terminal_render(printed, &plain);
    const struct failure_line line =
        failure_sign_in(bytes_at(plain.at, plain.len - bytes_ends(buffer_bytes(&plain), "\n")));
    const bool is_part_of_error = w->lines_left || (line.sign >= SIGN_SCHEDULER && line.sign <= SIGN_CRASH);
    w->lines_left -= w->lines_left > 0;
    if (line.sign)
        take_sign(w, line);
    if (line.sign && (is_part_of_error || w->lines_left) && !w->is_of_training)
        w->is_of_training = line.sign == SIGN_SCHEDULER || failure_mentions_training(buffer_bytes(&plain));
    buffer_free(&plain);
}

void failure_take_progress(struct failure_watch *w, struct progress_line line)
{
    if (!w->weight)
        return;
    /* A bar is drawn once more as it closes. */
    const size_t may_be_old = w->severity == TOP_FUNCTION                       ? line.is_frame
                              : w->severity == TOP_SCRIPT || line.is_unbuffered ? CLOSING_LINES
                                                                                : PYTHON_BUFFER_BYTES / (line.len + 1);
    const bool has_finished = line.reached_plan && !line.is_frame && may_be_old <= CLOSING_LINES;
    if (++w->progress_lines > may_be_old || (line.went_back && !line.is_frame) || has_finished)
        *w = (struct failure_watch){.is_of_training = w->is_of_training};
}

void failure_report(const struct failure_watch *w, struct log_facts *facts)
{
    if (!w->weight)
        return;
    facts->outcome = OUTCOME_FAILED;
    facts->cause = w->cause;
    facts->detail = name_of(w->detail);
}

void failure_find(struct bytes printed, bool needs_certainty, struct log_facts *facts)
{
    struct failure_watch w = {0};
    while (printed.len) {
        const struct bytes line = bytes_cut_line(&printed);
        failure_take_line(&w, bytes_at(line.data, MIN(line.len, LIMIT_CONSOLE_LINE_BYTES)));
    }
    if (!needs_certainty || failure_is_certain(&w))
        failure_report(&w, facts);
}
