/* What the attributes of convolutions and pools mean, for their rules and their kernels alike. */
#pragma once

#include "graph/shapes/rule.h"

/* 1, or -1 for the last. */
int channel_axis(const struct node *n);
struct dims attr_sizes(const struct node *n, const char *key);
/* The window along one axis of the input. */
struct window attr_window(const struct node *n, int axis, int64_t size, const struct integers *strides);
