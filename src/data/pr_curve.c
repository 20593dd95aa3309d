#include "data/pr_curve.h"

#include "base/alloc.h"

#include <math.h>

size_t pr_curve_find(const struct pr_curve *curve, double threshold)
{
    return (size_t)lround(CLAMP(threshold, 0.0, 1.0) * (double)(curve->len - 1));
}
