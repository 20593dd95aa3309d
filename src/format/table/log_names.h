/* What the name of a text file says about the log that it may be. No I/O. */
#pragma once

#include "base/name.h"
#include "data/metric_name.h"

enum { LOG_ENDINGS = 8 };

/* Which of the endings of text logs it has, gzipped or not; -1 for none. */
int log_name_ending(const char *base);
/* Whether it says that the file is a log, as metrics.csv and resnet_history.json do. */
bool log_name_is_usual(const char *base);
/* Whether it says nothing else, so that the file belongs to its directory's run. */
bool log_name_is_generic(const char *base);
/* Whether files with its ending hold nothing but tables. */
bool log_name_is_tabular(const char *base);
/* Whether its ending is that of a job's standard output or error. */
bool log_name_is_output(const char *base);
/* NAME.err for NAME.out, and the other way; NULL for any other path. */
const struct name *log_name_other_stream(struct bytes path);
/* Whether its ending allows that it holds what a job printed. */
bool log_name_may_be_console(const char *base);
/* As in val_log.csv. */
enum phase log_name_phase(const char *base);
/* The name of the file's run, given that of its directory. */
const struct name *log_name_run(const struct name *directory, const struct name *path);
/* The same for cnn_train_log.csv and cnn_val_log.csv, given the name of the run; NULL if it names no phase. */
const struct name *log_name_identity(const struct name *directory, const struct name *path);
/* val_loss for val_loss.csv; NULL if it is not named after a metric. */
const struct name *log_name_metric(const char *base);

bool log_name_is_dvclives(const struct name *path);
/* DVCLive keeps the tag train/loss in plots/metrics/train/loss.tsv. The folders before the tag's last part, or NULL. */
const struct name *log_name_tag_prefix(const struct name *path);
