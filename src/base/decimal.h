/* Fast parsing of decimal numbers, for logs that hold millions. */
#pragma once

#include "base/bytes.h"

/* The whole text as strtod reads it in the C locale, with nan and inf but without hexadecimal or spaces. */
bool decimal_parse(struct bytes text, double *out);
