/* The directories in which tftop never writes: the PATHs, and the runs that links in them lead to. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

/* One thread uses a set at a time. It owns its paths. */
struct protected_dirs {
    VEC(char *) paths;
    VEC(struct directory_id) ids; /* once resolved */
};

/* Looks the directories up. Call it before protected_dirs_contain. */
void protected_dirs_resolve(struct protected_dirs *dirs);
void protected_dirs_free(struct protected_dirs *dirs);

/* Whether an open directory is one of them or lies below one. True also if that cannot be determined. */
bool protected_dirs_contain(const struct protected_dirs *dirs, int directory);
