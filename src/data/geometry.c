#include "data/geometry.h"

#include "base/alloc.h"

bool axes_mask(const struct integers *axes, int rank, uint32_t *mask)
{
    *mask = 0;
    for (int i = 0; i < axes->count; i++) {
        const int axis = axis_within(axes->at[i], rank);
        if (axis < 0)
            return false;
        *mask |= 1U << axis;
    }
    return integers_known(axes);
}

struct integers integers_without(const struct integers *list, const struct integers *removed)
{
    struct integers left = {.has_count = integers_known(list) && integers_known(removed)};
    for (int i = 0; left.has_count && i < list->count; i++) {
        bool stays = true;
        for (int j = 0; j < removed->count; j++)
            stays = stays && removed->at[j] != list->at[i];
        if (stays)
            left.at[left.count++] = list->at[i];
    }
    return left;
}

static int64_t size_broadcast(int64_t a, int64_t b)
{
    if (a == 1 || b == 1)
        return a == 1 ? b : a;
    const int64_t both = size_both(a, b);
    /* Of two unknown sizes, either may be 1. */
    return size_is_symbol(both) ? size_either(a, b) : both;
}

struct dims dims_broadcast(struct dims a, struct dims b)
{
    struct dims out = a.has_rank && b.has_rank ? dims_unknown(MAX(a.rank, b.rank)) : NO_DIMS;
    for (int i = 1; i <= out.rank; i++)
        out.at[out.rank - i] = size_broadcast(i <= a.rank ? a.at[a.rank - i] : 1, i <= b.rank ? b.at[b.rank - i] : 1);
    return out;
}

struct integers axes_broadcast(struct dims a, struct dims b)
{
    const int rank = MAX(a.rank, b.rank);
    struct integers axes = {.has_count = a.has_rank && b.has_rank};
    if (shape_equal(dims_view(&a), dims_view(&b)) && dims_product(a) >= 0)
        return axes;
    for (int i = 0; axes.has_count && i < rank; i++) {
        const int64_t size = i < rank - a.rank ? 1 : a.at[i - (rank - a.rank)];
        if (size < 0 || (a.rank == b.rank && b.at[i] < 0))
            return (struct integers){0};
        if (size == 1)
            axes.at[axes.count++] = i;
    }
    return axes;
}

struct dims dims_matmul(struct dims a, struct dims b, bool transpose_a, bool transpose_b)
{
    if (size_both(dims_size(a, transpose_a ? -2 : -1), dims_size(b, transpose_b ? -1 : -2)) == SIZE_INVALID)
        return NO_DIMS;
    return dims_chain(dims_broadcast(dims_before(a, -2), dims_before(b, -2)),
                      DIMS(dims_size(a, transpose_a ? -1 : -2), dims_size(b, transpose_b ? -2 : -1)));
}

struct labels {
    int64_t sizes[UINT8_MAX + 1];
    bool is_bound[UINT8_MAX + 1];
    struct dims ellipsis;
};

static bool bind_labels(struct labels *l, struct bytes term, struct dims d)
{
    const bool has_ellipsis = term.len && memchr(term.data, '.', term.len);
    const int named = (int)term.len - (has_ellipsis ? 3 : 0);
    if (d.has_rank && (has_ellipsis ? d.rank < named : d.rank != named))
        return false;
    int axis = 0;
    for (size_t i = 0; i < term.len; i++) {
        const uint8_t label = term.data[i];
        if (bytes_starts(bytes_from(term, i), "...")) {
            l->ellipsis = dims_broadcast(l->ellipsis, dims_before(dims_from(d, axis), d.rank - named));
            axis += d.rank - named;
            i += 2;
        } else {
            const int64_t size = dims_size(d, axis++);
            l->sizes[label] = l->is_bound[label] ? size_broadcast(l->sizes[label], size) : size;
            l->is_bound[label] = true;
        }
    }
    return true;
}

struct dims dims_einsum(struct bytes equation, const struct dims *operands, size_t count)
{
    enum { LONGEST_EQUATION = 256 };
    struct labels l = {.ellipsis = SCALAR_DIMS};
    if (equation.len > LONGEST_EQUATION)
        return NO_DIMS;
    struct bytes terms = bytes_cut(&equation, '-');
    for (size_t i = 0; i < count; i++)
        if (!bind_labels(&l, bytes_cut(&terms, ','), operands[i]))
            return NO_DIMS;
    struct dims out = bytes_starts(equation, ">") && !terms.len ? SCALAR_DIMS : NO_DIMS;
    for (size_t i = 1; i < equation.len; i++) {
        if (bytes_starts(bytes_from(equation, i), "...")) {
            out = dims_chain(out, l.ellipsis);
            i += 2;
        } else {
            out = dims_append(out, l.is_bound[equation.data[i]] ? l.sizes[equation.data[i]] : SIZE_INVALID);
        }
    }
    return out;
}

struct dims dims_reduce(struct dims d, const struct integers *axes, bool keep_axes)
{
    uint32_t mask;
    if (!d.has_rank || !axes_mask(axes, d.rank, &mask)) {
        if (!d.has_rank || integers_known(axes))
            return NO_DIMS;
        return keep_axes ? dims_unknown(d.rank) : axes->count == 1 ? dims_unknown(d.rank - 1) : NO_DIMS;
    }
    struct dims out = SCALAR_DIMS;
    for (int i = 0; i < d.rank; i++)
        if (keep_axes || !(mask >> i & 1U))
            out.at[out.rank++] = mask >> i & 1U ? 1 : d.at[i];
    return out;
}

/* Takes a symbol out of a product. */
static bool cancel(struct dims *d, int64_t size)
{
    for (int i = 0; size_is_symbol(size) && i < d->rank; i++) {
        if (d->at[i] == size) {
            d->at[i] = 1;
            return true;
        }
    }
    return false;
}

/* a / b, where `a` is a product that may have a symbol in it. */
static int64_t quotient(struct dims a, int64_t b)
{
    int64_t known = 1;
    int64_t rest = 1;
    for (int i = 0; i < a.rank; i++) {
        int64_t *const part = a.at[i] < 0 ? &rest : &known;
        *part = size_multiply(*part, a.at[i]);
    }
    return rest == 1 || !known ? size_divide(known, b) : known == b ? rest : SIZE_UNKNOWN;
}

struct dims dims_reshape(struct dims d, struct dims target)
{
    int64_t given = 1;
    int open = -1;
    if (!d.has_rank || !target.has_rank)
        return target;
    for (int i = 0; i < target.rank; i++) {
        if (target.at[i] >= 0)
            given = size_multiply(given, target.at[i]);
        else if (cancel(&d, target.at[i]))
            continue;
        else if (open >= 0)
            return target;
        else
            open = i;
    }
    if (open >= 0 && given)
        target.at[open] = size_both(target.at[open], quotient(d, given));
    return target;
}

struct dims dims_squeeze(struct dims d, const struct integers *axes)
{
    uint32_t mask;
    struct dims out = d.has_rank && axes_mask(axes, d.rank, &mask) ? SCALAR_DIMS : NO_DIMS;
    for (int i = 0; out.has_rank && i < d.rank; i++) {
        const bool goes = axes->count ? mask >> i & 1U : d.at[i] == 1;
        if (goes ? size_both(d.at[i], 1) == SIZE_INVALID : !axes->count && d.at[i] < 0)
            return NO_DIMS;
        if (!goes)
            out.at[out.rank++] = d.at[i];
    }
    return out;
}

struct dims dims_transpose(struct dims d, const struct integers *order)
{
    struct dims out = dims_unknown(order->has_count ? order->count : d.has_rank ? d.rank : -1);
    d = dims_with_rank(d, out.rank);
    for (int i = 0; i < out.rank; i++)
        if (integer_known(order, i))
            out.at[i] = axis_within(order->at[i], d.rank) < 0 ? SIZE_INVALID : dims_size(d, order->at[i]);
    return out;
}

struct dims dims_concat(struct dims a, struct dims b, int64_t axis)
{
    const struct dims rest = dims_both(dims_set(a, axis, 0), dims_set(b, axis, 0));
    if (dims_conflict(rest, rest))
        return rest;
    return dims_set(rest, axis, size_add(dims_size(a, axis), dims_size(b, axis)));
}

struct dims dims_gather(struct dims from, struct dims indices, int64_t axis, int64_t batch_axes)
{
    const int at = axis_within(axis, from.rank);
    if (at < 0)
        return NO_DIMS;
    return dims_chain(dims_chain(dims_before(from, at), dims_from(indices, batch_axes)), dims_from(from, at + 1));
}

struct dims dims_gather_nd(struct dims from, struct dims indices)
{
    const int64_t depth = dims_size(indices, -1);
    return depth < 0 ? NO_DIMS : dims_chain(dims_before(indices, -1), dims_from(from, depth));
}

struct dims dims_pad(struct dims d, const struct integers *amounts)
{
    if (amounts->has_count)
        d = dims_with_rank(d, amounts->count / 2);
    for (int i = 0; i < 2 * d.rank; i++)
        d.at[i / 2] = integer_known(amounts, i) ? size_offset(d.at[i / 2], amounts->at[i]) : SIZE_UNKNOWN;
    return d;
}

struct dims dims_tile(struct dims d, struct dims multiples)
{
    if (multiples.has_rank)
        d = dims_with_rank(d, multiples.rank);
    for (int i = 0; i < d.rank; i++)
        d.at[i] = size_multiply(d.at[i], dims_size(multiples, i));
    return d;
}

int64_t window_positions(int64_t size, struct window w)
{
    if (w.stride < 1 || w.dilation < 1 || w.before < 0 || w.after < 0 || !w.size || size == SIZE_INVALID)
        return SIZE_INVALID;
    if (w.is_same)
        return w.stride == 1 ? size : size < 0 ? SIZE_UNKNOWN : steps_between(0, size, w.stride);
    if (size < 0 || w.size < 0)
        return SIZE_UNKNOWN;
    const int64_t reach = size_multiply(w.size - 1, w.dilation);
    const int64_t padded = size_add(size, size_add(w.before, w.after));
    return reach < 0 || padded < reach ? SIZE_INVALID : steps_between(reach, padded, w.stride);
}

int64_t steps_between(int64_t begin, int64_t end, int64_t stride)
{
    if (!stride)
        return SIZE_INVALID;
    if (stride > 0 ? end <= begin : end >= begin)
        return 0;
    const uint64_t distance = (uint64_t)MAX(begin, end) - (uint64_t)MIN(begin, end);
    const uint64_t steps = (distance - 1) / (stride > 0 ? (uint64_t)stride : -(uint64_t)stride) + 1;
    return steps > INT64_MAX ? SIZE_INVALID : (int64_t)steps;
}

static int64_t clamp_index(int64_t index, int64_t size, int64_t lowest)
{
    return CLAMP(index < 0 ? index + size : index, lowest, size + lowest);
}

int64_t range_length(struct index_range r, int64_t size, int64_t *first)
{
    const bool ascends = r.stride > 0;
    *first = 0;
    if (size < 0) {
        const bool from_start = !r.has_begin || r.begin == (ascends ? 0 : -1);
        return from_start && !r.has_end && (r.stride == 1 || r.stride == -1) ? size : SIZE_UNKNOWN;
    }
    const int64_t lowest = ascends ? 0 : -1;
    *first = r.has_begin ? clamp_index(r.begin, size, lowest) : ascends ? 0 : size - 1;
    return steps_between(*first, r.has_end ? clamp_index(r.end, size, lowest) : ascends ? size : -1, r.stride);
}
