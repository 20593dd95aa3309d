/* Finds out on a worker which format a file is in, when its name does not settle that, and sends that as an asset or a
 * problem. Main thread only. */
#pragma once

#include "base/pool.h"
#include "io/spool.h"
#include "load/scan/scanner.h"
#include "model/model_message.h"

struct classifier {
    struct message_sink sink;
    struct pool *pool;
    void (*found_log)(void *context, const struct file_change *change, const struct format *format);
    void *context;
    const struct spool *spool; /* may be NULL; what its file holds is no problem while more may come */
    struct map asked;          /* path -> the latest job for it */
    struct map parts, wholes;  /* the path of a file, or of the checkpoint that it is a part of -> struct parted */
    size_t busy;
};

void classifier_take(struct classifier *c, const struct file_change *change);
void classifier_free(struct classifier *c);
