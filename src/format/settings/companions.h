/* The files beside a CSV or JSON log that describe its run. */
#pragma once

#include "format/log_format.h"

/* Hyperparameters, in YAML or JSON. */
extern const struct log_format settings_file_format;
/* The error.txt that Ray Tune leaves in a failed trial. */
extern const struct log_format ray_error_format;
