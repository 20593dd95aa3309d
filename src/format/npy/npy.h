/* NumPy's file of one array. */
#pragma once

#include "base/arena.h"
#include "data/tensor.h"
#include "io/source.h"

#include <stdio.h>

/* The type of a code such as f4, without its byte order; DTYPE_UNKNOWN unless it is a number's or a boolean's. */
enum dtype npy_dtype(const char *code);
/* Reads all of it into the arena, row-major and little-endian, unless that takes more than `most_bytes`. */
bool npy_read(struct source *s, uint64_t most_bytes, struct arena *arena, struct tensor *out, struct error *err);
/* A type that NumPy lacks, such as bfloat16 or int4, is written as a wider one. The caller checks the stream for
 * errors. */
bool npy_write(FILE *file, const struct tensor *t, struct error *err);
