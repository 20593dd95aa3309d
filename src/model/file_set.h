/* The files of one directory, or of several joined directories: their order, which are duplicates, and which writer
 * wrote each. A set becomes one run, or one run for each writer. Internal to the model. */
#pragma once

#include "model/log_file.h"

struct file_set {
    const struct name *name;
    VEC(struct log_file *) files;
    VEC(uint32_t) writer_of; /* for each file; NO_WRITER if it adds no scalars */
    uint32_t writers;
    bool makes_run, unsettled;
};

#define NO_WRITER UINT32_MAX

/* Sorts the files, and sets each one's `rank`, `is_copy` and `step_shift`. Returns whether any of that has changed. */
bool file_set_arrange(struct file_set *set);
void file_set_free(struct file_set *set);
