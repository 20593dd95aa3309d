/* What the words in a path, and those before it, say about where a job keeps its files. */
#pragma once

#include "base/bytes.h"

/* Whether the words introduce where a job writes, as in "output_dir" or "Saving to", and not what it reads. */
bool words_introduce_output(struct bytes words);
/* Whether the last of them is one such as "dir", so that even a bare name after it is a place. */
bool words_end_with_place(struct bytes words);

/* Whether a file or folder of this name holds checkpoints, and is no job's own directory. */
bool place_is_for_checkpoints(struct bytes leaf);
/* Takes such names off the end, and "./" off the start. Empty if nothing is left. */
struct bytes place_of_job(struct bytes path);

/* Lightning numbers the folders of its loggers from version_0. */
#define VERSION_FOLDER_PREFIX "version_"
