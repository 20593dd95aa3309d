/* The files beside a log that describe its run. */
#pragma once

#include "format/log_format.h"

/* Hyperparameters, in YAML or JSON. */
extern const struct log_format hparam_file_format;
/* For the table of formats: any YAML counts in a folder named params, and elsewhere only under the usual names. */
bool hparam_file_is_in_place(const char *path);
/* Sacred's run.json, which says how the run ended. */
extern const struct log_format sacred_run_format;
bool sacred_run_is_in_place(const char *path);
/* The error.txt that Ray Tune leaves in a failed trial. */
extern const struct log_format ray_error_format;
