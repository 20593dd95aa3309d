/* Medians and their like, of a few hundred values. */
#pragma once

#include <stddef.h>

/* The value with that share of the others below it; the share is less than 1. It reorders the values, of which there
 * must be one at least. */
double quantile_of(double *values, size_t count, double share);
