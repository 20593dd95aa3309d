/* What a directory entry is taken for, before it is opened. */
#pragma once

#include <stdbool.h>

enum file_role {
    ROLE_NONE,
    ROLE_EVENTS,
    ROLE_ASSET,   /* may be a graph or a checkpoint */
    ROLE_RECORDS, /* named like a dataset */
    ROLE_ANY,     /* a PATH itself, whose name says nothing */
};

enum file_role filename_role(const char *base);
/* Directories that hold copies in progress, or nothing of ours and a great deal else. */
bool filename_is_ignored_directory(const char *base);
/* These take a whole path. */
bool filename_is_saved_model(const char *path);
/* Like model.ckpt.data-00000-of-00002. */
bool filename_is_shard(const char *path);
