/* MLflow's file store, in which a run is a directory of small files, and its SQLite database. */
#pragma once

#include "data/hparam.h"
#include "format/batch_builder.h"
#include "format/detect.h"
#include "format/log_format.h"

/* These two are for the table of formats. */
bool mlflow_owns_metrics(const char *directory);
bool mlflow_owns_params(const char *directory);

extern const struct log_format mlflow_meta_format, mlflow_name_format, mlflow_metric_format, mlflow_param_format;

/* Whether a directory is named like a run. The name must be part of a terminated string. */
bool mlflow_is_id(struct bytes name);

/* For both stores. */
void mlflow_add_point(struct batch_stream *stream, double timestamp, int64_t step, double value);
/* Unix time, or NaN for a value that is not a timestamp. */
double mlflow_time(double timestamp);

enum match mlflow_match_database(struct file_head *head);

extern const struct log_format mlflow_database_format;
