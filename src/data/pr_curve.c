#include "data/pr_curve.h"

#include "base/limits.h"

#include <math.h>

enum { TENSOR_ROWS = 6 };

static struct pr_point read_point(const struct tensor *t, size_t column, size_t len)
{
    double rows[TENSOR_ROWS];
    for (size_t i = 0; i < TENSOR_ROWS; i++)
        rows[i] = number_real(tensor_number(t, i * len + column));
    return (struct pr_point){
        (double)column / (double)MAX(len - 1, 1), rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]};
}

static double average_precision(const struct pr_point *points, size_t len)
{
    double sum = 0;
    for (size_t i = 0; i < len; i++)
        sum += points[i].precision * (points[i].recall - (i + 1 < len ? points[i + 1].recall : 0));
    return sum;
}

bool pr_curve_from_value(const struct logged_value *value, struct arena *arena, struct pr_curve *out, struct error *err)
{
    const struct tensor *const t = &value->tensor;
    if (value->form == FORM_TENSOR && t->fault)
        return FAIL(err, "%s", t->fault);
    if (value->form != FORM_TENSOR || !dtype_is_real(t->dtype) || t->shape.rank != 2 ||
        t->shape.sizes[0] != TENSOR_ROWS || !t->count)
        return FAIL(err, "not a PR curve: expected %d rows of numbers", TENSOR_ROWS);
    const size_t len = t->count / TENSOR_ROWS;
    if (len > LIMIT_PR_THRESHOLDS)
        return FAIL(err, "the curve has more thresholds than the limit of %d", LIMIT_PR_THRESHOLDS);
    struct pr_point *const points = ARENA_NEW(arena, struct pr_point, len);
    size_t drawn = 1;
    for (size_t i = 0; i < len; i++) {
        points[i] = read_point(t, i, len);
        if (points[i].true_positives + points[i].false_positives != 0)
            drawn = i + 1;
    }
    *out = (struct pr_curve){points, len, drawn, average_precision(points, drawn)};
    return true;
}

size_t pr_curve_find(const struct pr_curve *curve, double threshold)
{
    return (size_t)lround(CLAMP(threshold, 0.0, 1.0) * (double)(curve->len - 1));
}
