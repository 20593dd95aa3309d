/* Reads a drawn gutter as a person would, from its text alone. */
#pragma once

#include "draw/gutter.h"

/* Draws the rows in Unicode and in ASCII, and returns what is wrong with either drawing, or NULL. Every line must be an
 * edge, and every edge a line or else marked at both ends in the margin, which is only for when the lanes run out. */
const char *gutter_fault(const struct row_inputs *rows, size_t count, int most_lanes);
