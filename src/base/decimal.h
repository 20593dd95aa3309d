/* Fast parsing of decimal numbers, for logs that hold millions. */
#pragma once

#include "base/bytes.h"

/* The whole text as strtod reads it in the C locale, with nan and inf but without hexadecimal or spaces. */
bool decimal_parse(struct bytes text, double *out);
/* Reads a number as logs usually write it from the start of the text, and returns its length, or 0. If a digit, a point
 * or a letter follows, the number may be longer, and decimal_parse must decide. */
size_t decimal_take_usual(struct bytes text, double *out);
