/* Sizes and shapes to calculate with. They are passed by value, and every operation accepts unknown sizes and ranks. */
#pragma once

#include "base/arena.h"
#include "base/limits.h"
#include "data/shape.h"

/* A size is a number from 0 up, one of these two, or any other negative number: a symbol, which denotes the same
 * unknown size wherever it appears. */
#define SIZE_UNKNOWN INT64_C(-1)
#define SIZE_INVALID INT64_MIN /* from operands that do not fit together; it propagates to any result */

static inline bool size_is_symbol(int64_t size)
{
    return size < SIZE_UNKNOWN && size != SIZE_INVALID;
}

/* For a number from a file, which must not be mistaken for a symbol. */
static inline int64_t size_from(int64_t number)
{
    return number < 0 ? SIZE_UNKNOWN : number;
}

/* size_both unifies two sizes that must be equal. size_either gives a size that may be either: unknown if they
 * differ. */
int64_t size_both(int64_t a, int64_t b);
int64_t size_either(int64_t a, int64_t b);
int64_t size_add(int64_t a, int64_t b);
/* Adds a plain number, which may be negative. */
int64_t size_offset(int64_t size, int64_t change);
int64_t size_multiply(int64_t a, int64_t b);
/* Invalid unless it divides evenly. */
int64_t size_divide(int64_t a, int64_t b);

/* A zeroed one has an unknown rank, as has any result of more than LIMIT_INFERRED_RANK axes. */
struct dims {
    bool has_rank;
    int rank;
    int64_t at[LIMIT_INFERRED_RANK];
};

#define NO_DIMS ((struct dims){0})
#define SCALAR_DIMS ((struct dims){.has_rank = true})
#define DIMS(...) ((struct dims){true, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

struct dims dims_of(struct shape shape);
/* Borrows the sizes. */
struct shape dims_view(const struct dims *d);
/* Copies the sizes; an invalid one makes the rank unknown. */
struct shape dims_keep(struct dims d, struct arena *arena);
struct dims dims_unknown(int64_t rank);
/* For an operand that must have this rank. Its sizes are invalid if it has another. */
struct dims dims_with_rank(struct dims d, int rank);
/* Makes symbols unknown, except for sizes that the file names, such as `batch`. */
struct dims dims_without_symbols(struct dims d);
bool dims_are_valid(struct dims d);
bool dims_conflict(struct dims a, struct dims b);
struct dims dims_both(struct dims a, struct dims b);
struct dims dims_either(struct dims a, struct dims b);
int64_t dims_product(struct dims d);

/* Below, a negative axis counts from the end, and one out of range gives an unknown result. */

/* The axis counted from the start, or -1. */
int axis_within(int64_t axis, int rank);
int64_t dims_size(struct dims d, int64_t axis);
struct dims dims_set(struct dims d, int64_t axis, int64_t size);
/* `axis` is where the size is in the result. */
struct dims dims_insert(struct dims d, int64_t axis, int64_t size);
struct dims dims_remove(struct dims d, int64_t axis);
struct dims dims_append(struct dims d, int64_t size);
struct dims dims_chain(struct dims a, struct dims b);
/* The axes before `axis`, and those from it on. It may equal the rank. */
struct dims dims_before(struct dims d, int64_t axis);
struct dims dims_from(struct dims d, int64_t axis);
