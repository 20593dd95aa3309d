/* Words for how a tensor is logged. Main thread only. */
#pragma once

#include "base/buffer.h"
#include "graph/values.h"

/* "120 points, the last at step 119". */
void history_describe(struct buffer *out, const struct series *s);
/* A sparkline of up to `width` cells; nothing unless the series has several scalars. */
void history_draw(struct buffer *out, const struct series *s, int width);
/* A sentence on why a summary does not give the tensor's value. `s` is NULL if nothing is logged under its tag. */
void summary_explain(struct buffer *out, const struct summary *summary, const struct series *s);
