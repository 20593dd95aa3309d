#include "query/runs/outcome_text.h"

#include "query/runs/progress.h"

#include <ctype.h>
#include <math.h>

/* Python's, such as KeyError, at the start of the line. Empty if there is none. */
static struct bytes exception_in(struct bytes line)
{
    enum { LONGEST = 20 };
    const struct bytes name = bytes_after_last(bytes_cut(&line, ':'), '.');
    bool is_name = name.len <= LONGEST && name.len > strlen("Error") && bytes_ends(name, "Error");
    for (size_t i = 0; is_name && i < name.len; i++)
        is_name = isalpha(name.data[i]);
    return bytes_at(name.data, is_name ? name.len : 0);
}

struct label failure_label(const struct run *run, bool is_brief)
{
    static const char *const words[CAUSE_COUNT][2] = {
        [CAUSE_UNKNOWN] = {"failed", "failed"},           [CAUSE_ERROR] = {"failed", "failed"},
        [CAUSE_OUT_OF_MEMORY] = {"out of memory", "OOM"}, [CAUSE_DISK_FULL] = {"disk full", "disk full"},
        [CAUSE_TIME_LIMIT] = {"time limit", "timeout"},   [CAUSE_PREEMPTED] = {"preempted", "preempted"},
        [CAUSE_CANCELLED] = {"cancelled", "cancelled"}};
    const bool has_exception = !is_brief && run->facts.cause == CAUSE_ERROR && run->facts.detail;
    const struct bytes exception = has_exception ? exception_in(name_bytes(run->facts.detail)) : bytes_of("");
    return exception.len ? label_printf("%.*s", (int)exception.len, exception.data)
                         : label_printf("%s", words[run->facts.cause][is_brief]);
}

struct label progress_label(double done)
{
    return label_printf("%d%%", (int)(100 * done + 1e-9));
}

static struct label live_label(struct progress p, bool is_brief)
{
    if (!isfinite(p.done))
        return label_printf("live");
    return is_brief || !isfinite(p.seconds_left)
               ? progress_label(p.done)
               : label_printf("%s %s left", progress_label(p.done).text, human_age(p.seconds_left).text);
}

struct label state_label(const struct run *run, enum run_state state, int64_t given_steps, double now, bool is_brief)
{
    switch (state) {
    case STATE_LIVE:
        return live_label(run_progress(run, given_steps, now), is_brief);
    case STATE_IDLE:
        return human_age(now - run_updated(run));
    case STATE_FAILED:
        return failure_label(run, is_brief);
    case STATE_HUNG:
        return label_printf("hung%s%s", is_brief ? "" : " ", is_brief ? "" : human_age(now - run_updated(run)).text);
    default:
        return label_printf("%s", run_state_name(state));
    }
}
