/* Builds serialized Examples in memory. Each call appends an Example of one feature, and Examples end to end merge. */
#pragma once

#include "base/buffer.h"

/* `feature` is a serialized Feature. */
void example_add(struct buffer *example, const char *name, struct bytes feature);
void example_add_int(struct buffer *example, const char *name, int64_t value);
void example_add_float(struct buffer *example, const char *name, float value);
void example_add_bytes(struct buffer *example, const char *name, struct bytes value);
