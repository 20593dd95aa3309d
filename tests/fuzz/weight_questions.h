/* Asks of a file of weights what the modes would. */
#pragma once

#include "format/formats.h"

void question_weights(enum format_id format, const char *path);
