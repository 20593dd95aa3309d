/* What a directory entry is taken for, before it is opened. */
#pragma once

#include <stdbool.h>

enum file_role {
    ROLE_NONE,
    ROLE_EVENTS,
};

enum file_role filename_role(const char *base);
/* Directories that hold copies in progress, or nothing of ours and a great deal else. */
bool filename_is_ignored_directory(const char *base);
