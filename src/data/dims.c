#include "data/dims.h"

#include "base/alloc.h"

static int64_t not_known(int64_t a, int64_t b)
{
    return a == SIZE_INVALID || b == SIZE_INVALID ? SIZE_INVALID : SIZE_UNKNOWN;
}

int64_t size_both(int64_t a, int64_t b)
{
    if (a == SIZE_INVALID || b == SIZE_INVALID || (a >= 0 && b >= 0 && a != b))
        return SIZE_INVALID;
    return b >= 0 || a == SIZE_UNKNOWN || (a < 0 && size_name(b) && !size_name(a)) ? b : a;
}

int64_t size_either(int64_t a, int64_t b)
{
    return a == b ? a : SIZE_UNKNOWN;
}

int64_t size_add(int64_t a, int64_t b)
{
    if (a == 0 || b == 0)
        return a ? a : b;
    return a < 0 || b < 0 ? not_known(a, b) : size_offset(a, b);
}

int64_t size_offset(int64_t size, int64_t change)
{
    int64_t sum;
    if (size < 0)
        return change ? not_known(size, 0) : size;
    return __builtin_add_overflow(size, change, &sum) || sum < 0 ? SIZE_INVALID : sum;
}

int64_t size_multiply(int64_t a, int64_t b)
{
    int64_t product;
    if (a == 1 || b == 1)
        return a == 1 ? b : a;
    if (a < 0 || b < 0)
        return (a && b) || not_known(a, b) == SIZE_INVALID ? not_known(a, b) : 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_INVALID : product;
}

int64_t size_divide(int64_t a, int64_t b)
{
    if (b == 1)
        return a;
    if (a < 0 || b < 0)
        return not_known(a, b);
    return b && a % b == 0 ? a / b : SIZE_INVALID;
}

struct dims dims_of(struct shape shape)
{
    struct dims d = dims_unknown(shape.has_rank ? (int64_t)shape.rank : -1);
    for (int i = 0; i < d.rank; i++)
        d.at[i] = shape.sizes[i];
    return d;
}

struct shape dims_view(const struct dims *d)
{
    return (struct shape){d->at, (uint32_t)d->rank, d->has_rank};
}

struct shape dims_keep(struct dims d, struct arena *arena)
{
    if (!d.has_rank || !dims_are_valid(d))
        return (struct shape){0};
    const size_t size = (size_t)d.rank * sizeof *d.at;
    return (struct shape){size ? memcpy(arena_alloc(arena, size), d.at, size) : NULL, (uint32_t)d.rank, true};
}

struct dims dims_unknown(int64_t rank)
{
    struct dims d = {.has_rank = rank >= 0 && rank <= LIMIT_INFERRED_RANK};
    while (d.has_rank && d.rank < rank)
        d.at[d.rank++] = SIZE_UNKNOWN;
    return d;
}

struct dims dims_with_rank(struct dims d, int rank)
{
    if (d.has_rank && d.rank == rank)
        return d;
    struct dims other = dims_unknown(rank);
    for (int i = 0; d.has_rank && i < other.rank; i++)
        other.at[i] = SIZE_INVALID;
    return other;
}

struct dims dims_without_symbols(struct dims d)
{
    for (int i = 0; i < d.rank; i++)
        d.at[i] = size_is_symbol(d.at[i]) && !size_name(d.at[i]) ? SIZE_UNKNOWN : d.at[i];
    return d;
}

bool dims_are_valid(struct dims d)
{
    for (int i = 0; i < d.rank; i++)
        if (d.at[i] == SIZE_INVALID)
            return false;
    return true;
}

bool dims_conflict(struct dims a, struct dims b)
{
    return a.has_rank && b.has_rank && !dims_are_valid(dims_both(a, b));
}

struct dims dims_both(struct dims a, struct dims b)
{
    if (!a.has_rank || !b.has_rank)
        return a.has_rank ? a : b;
    if (a.rank != b.rank)
        return DIMS(SIZE_INVALID);
    for (int i = 0; i < a.rank; i++)
        a.at[i] = size_both(a.at[i], b.at[i]);
    return a;
}

struct dims dims_either(struct dims a, struct dims b)
{
    if (!a.has_rank || !b.has_rank || a.rank != b.rank)
        return NO_DIMS;
    for (int i = 0; i < a.rank; i++)
        a.at[i] = size_either(a.at[i], b.at[i]);
    return a;
}

int64_t dims_product(struct dims d)
{
    int64_t product = d.has_rank ? 1 : SIZE_UNKNOWN;
    for (int i = 0; i < d.rank; i++)
        product = size_multiply(product, d.at[i]);
    return product;
}

int axis_within(int64_t axis, int rank)
{
    return axis < -rank || axis >= rank ? -1 : (int)(axis < 0 ? axis + rank : axis);
}

int64_t dims_size(struct dims d, int64_t axis)
{
    const int at = axis_within(axis, d.rank);
    return at < 0 ? SIZE_UNKNOWN : d.at[at];
}

struct dims dims_set(struct dims d, int64_t axis, int64_t size)
{
    const int at = axis_within(axis, d.rank);
    if (at < 0)
        return NO_DIMS;
    d.at[at] = size;
    return d;
}

struct dims dims_insert(struct dims d, int64_t axis, int64_t size)
{
    const int at = axis_within(axis, d.rank + 1);
    if (!d.has_rank || at < 0 || d.rank == LIMIT_INFERRED_RANK)
        return NO_DIMS;
    for (int i = d.rank++; i > at; i--)
        d.at[i] = d.at[i - 1];
    d.at[at] = size;
    return d;
}

struct dims dims_remove(struct dims d, int64_t axis)
{
    const int at = axis_within(axis, d.rank);
    return at < 0 ? NO_DIMS : dims_chain(dims_before(d, at), dims_from(d, at + 1));
}

struct dims dims_append(struct dims d, int64_t size)
{
    return dims_insert(d, -1, size);
}

struct dims dims_chain(struct dims a, struct dims b)
{
    if (!a.has_rank || !b.has_rank || a.rank + b.rank > LIMIT_INFERRED_RANK)
        return NO_DIMS;
    for (int i = 0; i < b.rank; i++)
        a.at[a.rank++] = b.at[i];
    return a;
}

static int boundary(struct dims d, int64_t axis)
{
    return !d.has_rank ? -1 : axis == d.rank ? d.rank : axis_within(axis, d.rank);
}

struct dims dims_before(struct dims d, int64_t axis)
{
    d.rank = boundary(d, axis);
    return d.rank < 0 ? NO_DIMS : d;
}

struct dims dims_from(struct dims d, int64_t axis)
{
    const int at = boundary(d, axis);
    struct dims rest = {.has_rank = at >= 0};
    for (int i = at; rest.has_rank && i < d.rank; i++)
        rest.at[rest.rank++] = d.at[i];
    return rest;
}
