/* Logs in CSV: Lightning's, Keras's, Ultralytics's, stable-baselines3's, Ray Tune's and anyone's own. */
#pragma once

#include "format/table/table_lines.h"

/* Looks for a header in the start of the file. If there is one, moves the log's offset past it. */
bool csv_lines_start(struct table_lines *lines, struct bytes head, bool is_given);
void csv_lines_read(struct table_lines *lines);
