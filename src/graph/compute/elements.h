/* Reading, writing and copying the elements of arrays, for kernels. */
#pragma once

#include "graph/compute/kernel.h"
#include "graph/compute/walk.h"

/* Evaluates to false, and records the reason if the step has somewhere to put it. */
#define REFUSE(call, ...) ((call)->step->failure && FAIL((call)->step->failure, __VA_ARGS__))

static inline float *floats_of(const struct array *a)
{
    return (float *)(void *)a->data;
}

static inline bool has_floats(const struct array *a)
{
    return dtype_info(a->dtype)->class == CLASS_FLOAT && array_can_store(a->dtype);
}

static inline bool has_numbers(const struct array *a)
{
    return dtype_is_real(a->dtype) && !a->unknown;
}

/* For an array that has numbers. */
static inline double real_at(const struct array *a, size_t index)
{
    return a->dtype == DTYPE_FLOAT32 ? (double)floats_of(a)[index] : number_real(array_number(a, index));
}

/* For an array whose type can be stored. */
static inline void put_real(struct array *a, size_t index, double value)
{
    if (a->dtype == DTYPE_FLOAT32)
        floats_of(a)[index] = (float)value;
    else
        array_store(a, index, number_f64(value));
}

/* An input that is not an operand. NULL unless it has `count` numbers. */
const struct array *in_numbers(const struct kernel_call *call, size_t slot, size_t count);
double attr_real(const struct node *n, const char *key, double otherwise);

/* An array as the lines that run along one axis. */
struct lines {
    size_t count, length, step;
};

/* False if there is no such axis, or no element. */
bool lines_along(const struct array *a, int64_t axis, struct lines *out);

static inline size_t line_start(struct lines l, size_t line)
{
    return line / l.step * l.length * l.step + line % l.step;
}

/* Every copy goes through these two, so that no shape or index can lead outside an array. */
bool copy_run(struct array *to, size_t to_index, const struct array *from, size_t from_index, size_t count);
/* Fills `to` with the elements that the walk meets. */
bool copy_walk(struct array *to, const struct array *from, struct walk w);

/* Converts as Cast does. */
bool convert_elements(struct array *to, const struct array *from);
