#include "graph/shapes/tf_slice.h"

struct slice_plan plan_slice(const struct step *s)
{
    const struct integers begin = in_integers(s, 1);
    const struct integers size = in_integers(s, 2);
    struct dims input = in_dims(s, 0);
    if (begin.has_count || size.has_count)
        input = dims_with_rank(input, MAX(begin.count, size.count));
    struct slice_plan plan = {.result = input, .is_exact = integers_known(&begin) && integers_known(&size)};
    for (int i = 0; i < input.rank; i++) {
        const bool has_begin = integer_known(&begin, i) && begin.at[i] >= 0;
        const int64_t left = has_begin ? size_offset(input.at[i], -begin.at[i]) : SIZE_UNKNOWN;
        const bool takes_rest = integer_known(&size, i) && size.at[i] == -1;
        const int64_t length = takes_rest ? left : array_size(in_fact(s, 2)->value, (size_t)i);
        plan.result.at[i] = left == SIZE_INVALID || (left >= 0 && length > left) ? SIZE_INVALID : length;
        plan.first[i] = begin.at[i];
        plan.stride[i] = 1;
        plan.length[i] = length;
        plan.is_exact = plan.is_exact && has_begin;
    }
    return plan;
}

/* An index expression such as x[1:, ..., None, 0]. Each mask has a bit for each of its terms. */
struct terms {
    struct integers begin, end, strides;
    const struct array *ends;
    uint64_t no_begin, no_end, ellipsis, new_axis, shrinks;
};

static void take_whole(struct slice_plan *plan, int axis, int64_t size)
{
    plan->stride[axis] = 1;
    plan->length[axis] = size;
    plan->result = dims_append(plan->result, size);
}

static void take_one(struct slice_plan *plan, int axis, int64_t size, const struct terms *t, int i)
{
    const int64_t index = t->begin.at[i];
    const bool is_known = integer_known(&t->begin, i) && size >= 0;
    if (is_known && (index < -size || index >= size))
        plan->result = NO_DIMS;
    plan->is_exact = plan->is_exact && is_known && !(t->no_begin >> i & 1U && index);
    plan->first[axis] = is_known && index < 0 ? index + size : index;
    plan->stride[axis] = plan->length[axis] = 1;
}

static void take_range(struct slice_plan *plan, int axis, int64_t size, const struct terms *t, int i)
{
    const struct index_range r = {t->begin.at[i], t->end.at[i], t->strides.at[i], !(t->no_begin >> i & 1U),
                                  !(t->no_end >> i & 1U)};
    const bool knows_start = integer_known(&t->strides, i) && (!r.has_begin || integer_known(&t->begin, i));
    int64_t length = SIZE_UNKNOWN;
    if (knows_start && (!r.has_end || integer_known(&t->end, i)))
        length = range_length(r, size, &plan->first[axis]);
    else if (knows_start && r.stride == 1 && (!r.has_begin || !r.begin) && array_size(t->ends, (size_t)i) == size)
        length = size;
    plan->stride[axis] = r.stride;
    plan->length[axis] = length;
    plan->is_exact = plan->is_exact && length >= 0;
    plan->result = dims_append(plan->result, length);
}

struct slice_plan plan_strided_slice(const struct step *s)
{
    const struct dims input = in_dims(s, 0);
    struct terms t = {in_integers(s, 1), in_integers(s, 2), in_integers(s, 3), .ends = in_fact(s, 2)->value};
    const int count = MAX(t.begin.count, t.strides.count);
    const uint64_t used = (UINT64_C(1) << count) - 1;
    t.no_begin = (uint64_t)attr_integer(s->node, "begin_mask", 0);
    t.no_end = (uint64_t)attr_integer(s->node, "end_mask", 0);
    t.ellipsis = (uint64_t)attr_integer(s->node, "ellipsis_mask", 0) & used;
    t.new_axis = (uint64_t)attr_integer(s->node, "new_axis_mask", 0) & used & ~t.ellipsis;
    t.shrinks = (uint64_t)attr_integer(s->node, "shrink_axis_mask", 0);
    const int spare = input.rank - (count - __builtin_popcountll(t.ellipsis | t.new_axis));
    if (!input.has_rank || !(t.begin.has_count || t.strides.has_count) || spare < 0 || t.ellipsis & (t.ellipsis - 1))
        return (struct slice_plan){0};
    /* Without an ellipsis, one is implied at the end. */
    t.ellipsis = t.ellipsis ? t.ellipsis : UINT64_C(1) << count;
    struct slice_plan plan = {.result = SCALAR_DIMS, .is_exact = true};
    for (int i = 0, axis = 0; i <= count; i++) {
        if (t.ellipsis >> i & 1U) {
            for (const int end = axis + spare; axis < end; axis++)
                take_whole(&plan, axis, input.at[axis]);
        } else if (t.new_axis >> i & 1U) {
            plan.result = dims_append(plan.result, 1);
        } else if (i < count) {
            (t.shrinks >> i & 1U ? take_one : take_range)(&plan, axis, input.at[axis], &t, i);
            axis++;
        }
    }
    return plan;
}
