/* A run's sources, in words. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"

/* Appends the words of --from for the logs in it, with a plus between them. */
void source_put_kinds(struct buffer *out, const struct file_set *source);
/* Appends why it is part of its job; nothing for the job's first source. */
void source_put_reasons(struct buffer *out, const struct run *run, const struct file_set *source);
/* Appends the names of the run's sources, with a comma and a space between them. */
void run_put_sources(struct buffer *out, const struct run *run);
