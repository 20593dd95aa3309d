/* Attributes and types as text for people. */
#pragma once

#include "data/graph_def.h"

/* float32 [?,8]; nothing if neither part is known and `unknown` is empty. */
void type_describe(struct buffer *out, struct handle type, const char *unknown);
/* Long lists and strings are cut short, and say so. A tensor is given by its type. */
void attr_describe(struct buffer *out, const struct attr *attr);
