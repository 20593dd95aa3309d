/* NumPy's file of one array. */
#pragma once

#include "base/arena.h"
#include "base/limits.h"
#include "data/tensor.h"
#include "io/source.h"

#include <stdio.h>

struct npy_header {
    enum dtype dtype; /* unknown for strings, objects and records */
    char type_code[17];
    bool is_big_endian, is_fortran;
    int64_t sizes[LIMIT_INFERRED_RANK];
    uint32_t rank;
    uint64_t end;
};

/* `h` starts zeroed. */
bool npy_read_header(struct source *s, struct npy_header *h, struct error *err);
struct shape npy_shape(const struct npy_header *h, struct arena *arena);
/* The type of a code such as f4, without its byte order; DTYPE_UNKNOWN unless it is a number's or a boolean's. */
enum dtype npy_dtype(const char *code);
/* Reads all of it into the arena, row-major and little-endian, unless that takes more than `most_bytes`. */
bool npy_read(struct source *s, uint64_t most_bytes, struct arena *arena, struct tensor *out, struct error *err);
/* A type that NumPy lacks, such as bfloat16 or int4, is written as a wider one. The caller checks the stream for
 * errors. */
bool npy_write(FILE *file, const struct tensor *t, struct error *err);
