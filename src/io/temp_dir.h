/* One temporary directory, removed by quick_exit, SIGINT, SIGTERM or SIGHUP. For use before any thread starts. */
#pragma once

#include "base/error.h"

/* Makes the directory under $TMPDIR and returns its path, or NULL with the reason. */
const char *temp_dir_create(struct error *err);
/* Makes a file, and the directories that lead to it, at a path relative to the directory. Returns a
 * descriptor for writing, or -1 with the reason. */
int temp_dir_create_file(const char *relative, struct error *err);
