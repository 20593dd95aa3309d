/* The attributes of a node that say what it does, as against those that a writer generates. */
#pragma once

#include "graph/graph.h"

bool attr_is_compared(const struct attr *attr);
/* Functions count as equal whatever their names, since their bodies are compared instead. */
bool attr_equal(const struct attr *a, const struct attr *b);
/* Looks at no more than the start of a long one. */
uint64_t attr_hash(const struct attr *attr);
/* Of the attributes that are not at their defaults. */
uint64_t attributes_hash(const struct node *n);
