/* Logs in CSV: Lightning's, Keras's, Ultralytics's, stable-baselines3's, Ray Tune's and anyone's own. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

enum match csv_log_match(struct file_head *head);

extern const struct log_format csv_log_format;
