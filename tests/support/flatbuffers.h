/* Writes a TFLite file from a notation that knows no schema.
 *
 *   {0=i3 4="main"}    a table, whose fields go by number
 *   [i1 i2]  [{} {}]   a vector
 *   b1 i1 l1 f0.5      a number of 1, 4 or 8 bytes, and a float
 *   <f1 i2>            numbers as a vector of bytes
 */
#pragma once

#include "base/buffer.h"

/* Aborts on a mistake in the text. The caller frees the result. */
struct buffer flatbuffer_from(const char *text);
