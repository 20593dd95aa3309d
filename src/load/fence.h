/* The directories in which tftop never writes: the PATHs, and the runs that links in them lead to. */
#pragma once

#include "load/loader.h"

/* One thread uses a fence at a time. */
struct fence {
    VEC(char *) paths;
    VEC(struct directory_id) ids; /* once built */
};

/* Main thread; no I/O. */
struct fence fence_plan(const struct load_options *load, const struct model *model);
/* Looks the directories up. The questions below come after this. */
void fence_build(struct fence *f);
void fence_free(struct fence *f);

/* Whether an open directory is one of them or lies below one. True also if that cannot be told. */
bool fence_encloses(const struct fence *f, int directory);
