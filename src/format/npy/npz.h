/* NumPy's zip archive of named arrays. */
#pragma once

#include "format/detect.h"
#include "format/weights_format.h"

extern const struct weights_format npz_format;

enum match npz_match(struct file_head *head);
