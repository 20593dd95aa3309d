/* Logs with a JSON object on each line: detectron2's, OpenMMLab's, LLaMA-Factory's, Ray Tune's and anyone's own. */
#pragma once

#include "format/table/table_lines.h"

/* Whether the start of a file has such a line. */
bool json_lines_start(struct bytes head);
void json_lines_read(struct table_lines *lines);
