/* A checkpoint that is saved as numbered files with no index: shards, or a file for each rank. It goes by the name of
 * its files with a * for the number, as in model-*-of-00003.safetensors, which is the name of no file. */
#pragma once

#include "format/weights_format.h"

extern const struct weights_format numbered_parts_format;

/* The name of the checkpoint, to be freed; NULL if the file is not named as a part of one. */
char *numbered_whole_of(const char *path);
/* Whether it is such a name. */
bool numbered_names_whole(const char *path);
