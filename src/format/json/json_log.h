/* Logs with a JSON object on each line: detectron2's, mmengine's, DeiT's, Ray Tune's and anyone's own. */
#pragma once

#include "format/detect.h"
#include "format/log_format.h"

enum match json_log_match(struct file_head *head);

extern const struct log_format json_log_format;
