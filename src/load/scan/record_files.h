/* The files of records under a directory, found as a walk for the screen would find them. Waits on the file system. */
#pragma once

#include "base/name.h"

typedef void walk_problem_handler(const struct name *path, const struct name *cause);

/* Appends the data sets' files in natural order, or the event files if there are none of those. */
void record_files_find(const char *directory, name_list *out, walk_problem_handler *on_problem);
