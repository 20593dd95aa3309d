/* How fast a run goes, and how far it has to go. */
#pragma once

#include "model/model.h"

/* NaN if it is not known, as in a log without times. */
double run_steps_per_second(const struct run *run);

struct progress {
    int64_t planned_steps; /* 0 if there is no plan */
    double done;           /* as a share of the plan, up to 1; NaN if the run is well past it */
    double seconds_left;   /* NaN unless the run is live, and its plan and its rate are known */
};

/* The plan is `given_steps` unless that is 0, else the log's, else in the hyperparameters. `now` is Unix time. */
struct progress run_progress(const struct run *run, int64_t given_steps, double now);
/* Whether it has taken the steps that its log or its hyperparameters planned, and not many more. */
bool run_has_reached_plan(const struct run *run);
/* The series that counts the run's epochs; NULL if it has none. */
const struct series *run_epochs(const struct run *run);
/* Until its Slurm job's time limit; NaN if it is not running under one. */
double run_seconds_allowed(const struct run *run, double now);
