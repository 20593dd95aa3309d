/* Runs code that bad input may crash or hang, in a child process that can open no file, and has limits on its time and
 * memory. It blocks, and any thread may call it. */
#pragma once

#include "io/source.h"

/* Runs in the child, and appends its reply. It must not sleep: a child that does is started again. */
typedef void confined_work(struct bytes content, const void *request, struct buffer *reply);

/* `content` is that range of the source, which is plain. Only the pages that the work touches are read. False if the
 * work did not finish, or its reply is longer than `limit`. */
bool confined_run(struct source *s, struct extent range, confined_work *work, const void *request, size_t limit,
                  struct buffer *reply, struct error *err);
