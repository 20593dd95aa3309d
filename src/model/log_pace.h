/* What a log shows of its job's progress, and how soon it shows it. Times are Unix times. */
#pragma once

#include "model/log_file.h"

/* Takes the earlier of its mtime and its last point: copying a log renews its mtime, and a wrong clock can put its
 * points in the future. */
double log_last_activity(const struct log_file *file);
/* The same, but W&B's system metrics do not count, since they go on while the job hangs. 0 for a file that is neither a
 * log nor a console. */
double log_last_progress(const struct log_file *file);
/* The longest that progress may wait in the writer's buffer. */
double log_write_delay(const struct log_file *file);
/* Whether it is from a W&B client that writes only whole blocks, which may take hours to fill. */
bool log_lags_by_blocks(const struct log_file *file);

void log_note_write(struct log_file *file, double now);
/* Adds its new points to pace.longest_pause, but for the pause in which the job was restarted. */
void log_measure_pauses(struct log_file *file, double restarted_at);
