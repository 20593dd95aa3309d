/* Logs in text files. The content decides whether one is a table, a job's console output, or neither. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

/* For a file that was given as a PATH. */
enum match text_log_match(struct file_head *head);
/* For one that a walk has found: whether it is a log, or starts like one. It reads no more than it must. */
bool text_log_may_be(struct source *source, const char *base);
/* The same, but not for a console that is a log only because of an error in it. */
bool text_log_has_curves(struct source *source, const char *base);
/* For a PATH that shows nothing by itself: whether the job's other stream does. */
bool text_log_has_other_stream(const char *path);

extern const struct log_format text_log_format;
