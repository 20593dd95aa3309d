/* What to tell someone who asks for a tensor that has no value. */
#pragma once

#include "load/fetch/value.h"

/* Sentences about a value of VALUE_NONE: why it has none, what it needs, and how to log it. */
void value_explain(struct buffer *out, const struct value *v);
