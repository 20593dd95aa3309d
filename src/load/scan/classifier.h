/* Finds out on a worker what a file that is not named as a log holds, and tells the model. Main thread only. */
#pragma once

#include "base/pool.h"
#include "load/scan/scanner.h"
#include "model/model.h"

struct classifier {
    struct model *model;
    struct pool *pool;
    file_change_handler *found_events; /* for a PATH that turns out to be an event file */
    void *context;
    struct map asked; /* path -> the latest job for it */
    size_t busy;
};

void classifier_take(struct classifier *c, const struct file_change *change);
