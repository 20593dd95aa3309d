/* A few words on what has happened to a run. */
#pragma once

#include "base/human.h"
#include "query/runs/run_state.h"

/* "out of memory", or the name of the exception; "failed" if no more is known. */
struct label failure_label(const struct run *run, bool is_brief);
/* 41%, and never 100% before the end. */
struct label progress_label(double done);
/* "62% 4m left", "hung 41m", a failure's label, or the age of a run that is idle. `now` is Unix time. */
struct label state_label(const struct run *run, enum run_state state, int64_t given_steps, double now, bool is_brief);
