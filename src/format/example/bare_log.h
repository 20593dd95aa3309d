/* A file of summaries without an event file around them, as bytes or as Python prints them, as a format of logs. Each
 * takes its number in the file as its step, and the file's time. Bare events keep their own. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

enum match bare_log_match(struct file_head *head);

extern const struct log_format bare_log_format;
