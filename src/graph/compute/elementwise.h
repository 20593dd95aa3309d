/* What the tables of elementwise kernels share. */
#pragma once

#include "graph/compute/elements.h"

#include <math.h>

/* Broadcasts `a` and `b`, which may be NULL, to `out`, which may be one of them, and combines them as `k` says. */
bool combine_arrays(const struct kernel *k, const struct array *a, const struct array *b, struct array *out);
bool by_elements(const struct kernel_call *call);

#define UNARY by_elements, OPERANDS_FIRST, UNKNOWNS_SPREAD
#define BINARY by_elements, OPERANDS_ALL, UNKNOWNS_SPREAD

/* Works in blocks of a fixed size that nothing else can point to, which compilers vectorise even at -O2. */
__attribute__((always_inline)) static inline void map_floats(float (*function)(float, float), float *out,
                                                             const float *a, size_t a_step, const float *b,
                                                             size_t b_step, size_t count)
{
    enum { BLOCK = 4 };
    size_t i = 0;
    for (; i + BLOCK <= count; i += BLOCK) {
        float x[BLOCK] = {*a, *a, *a, *a};
        float y[BLOCK] = {*b, *b, *b, *b};
        if (a_step)
            memcpy(x, a + i, sizeof x);
        if (b_step)
            memcpy(y, b + i, sizeof y);
        for (size_t j = 0; j < BLOCK; j++)
            x[j] = function(x[j], y[j]);
        memcpy(out + i, x, sizeof x);
    }
    for (; i < count; i++)
        out[i] = function(a[i * a_step], b[i * b_step]);
}

/* These define a kernel's functions from an expression in `a` and `b`: NAME_integer; NAME_real; and both NAME_real and
 * NAME_floats, which FLOATS puts in a row. */
#define INTEGER(name, holds, result)                               \
    static bool name##_integer(int64_t a, int64_t b, int64_t *out) \
    {                                                              \
        (void)b;                                                   \
        return (holds) && (*out = (result), true);                 \
    }
#define REAL(name, result)                        \
    static double name##_real(double a, double b) \
    {                                             \
        (void)b;                                  \
        return result;                            \
    }
#define FLOAT(name, result)                                                                                           \
    REAL(name, result)                                                                                                \
    static inline float name##_float(float a, float b)                                                                \
    {                                                                                                                 \
        (void)b;                                                                                                      \
        return (float)(result);                                                                                       \
    }                                                                                                                 \
    static void name##_floats(float *out, const float *a, size_t a_step, const float *b, size_t b_step, size_t count) \
    {                                                                                                                 \
        map_floats(name##_float, out, a, a_step, b, b_step, count);                                                   \
    }
#define FLOATS(name) .real = name##_real, .floats = name##_floats
/* In such an expression, the version of a function from math.h for the type of `a`. */
#define MATH(function) _Generic(a, float : function##f, default : (function))
