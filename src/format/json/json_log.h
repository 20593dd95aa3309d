/* Logs with a JSON object on each line: detectron2's, OpenMMLab's, LLaMA-Factory's, Ray Tune's and anyone's own. */
#pragma once

#include "format/table/table_lines.h"

/* Whether the start of a file has such a line. Python's printed dicts count only if the file is expected to be a log.
 */
bool json_lines_start(struct bytes head, bool is_expected);
void json_lines_read(struct table_lines *lines);
