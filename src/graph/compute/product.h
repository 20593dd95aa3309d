/* The matrix product under MatMul, Einsum and the convolutions. */
#pragma once

#include "graph/compute/array.h"

/* Element (i, j) is at `start + rows[i] + columns[j]` in the array. With tables in place of strides, no caller has to
 * transpose, pad or gather first. The caller has checked that every such element exists. */
struct matrix {
    const struct array *array;
    size_t start;
    const size_t *rows, *columns;
};

/* out += a b, where `a` has `rows` by `depth` elements. No element of `out` appears twice. */
struct product {
    struct matrix a, b, out;
    size_t rows, depth, columns;
    float *packed; /* scratch space: NULL at first, and kept for further products of the same depth */
};

/* The arrays have numbers of types that can be stored. */
void product_add(struct product *p, struct arena *scratch);
double product_work(double rows, double depth, double columns, enum dtype dtype);

/* A table of `count` offsets that are `step` apart. */
size_t *even_offsets(size_t count, size_t step, struct arena *scratch);

/* Four floats, which every 64-bit processor handles at once. */
typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));
enum { LANES = 4 };
