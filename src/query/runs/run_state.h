/* Judgements about runs and tags. */
#pragma once

#include "model/model.h"
#include "text/regex.h"

enum run_state {
    STATE_LIVE,
    STATE_IDLE,
    STATE_NAN,
    STATE_DAMAGED,
    STATE_DONE,
    STATE_FAILED,
    STATE_HUNG,
    STATE_STOPPED,
    STATE_LOST,
    RUN_STATES
};

/* Its logger says that it is done or has failed, or it has reached its plan. */
bool run_has_ended(const struct run *run);
/* Whether its writer is alive, and no other job has its log open. */
bool run_has_own_process(const struct run *run);
/* Whether a write is still to be expected, judged by its process and by how often it writes. `now` is Unix time. */
bool run_is_live(const struct run *run, double now);
/* The most pressing of the states that apply. */
enum run_state run_state(const struct run *run, double now);
/* The same over several runs, and how many of them are in it. */
enum run_state most_pressing_state(const struct run *const *runs, size_t count, double now, size_t *in_it);
const char *run_state_name(enum run_state state);

/* The most recently written run that has a series of the kind, if possible with a healthy curve; NULL if none has. */
const struct run *newest_run(const struct run *const *runs, size_t count, enum series_kind kind);
/* The position of the series that best answers "is it learning?"; 0 for other kinds than scalars. */
size_t leading_series(const struct series *const *series, size_t count);

/* By the name or the title of any of its sources. The regex may be NULL. */
bool run_matches(const struct run *run, struct regex *regex);
