/* Which curves of one tag have diverged, judged against each other by a few values of each. man/charts.roff has the
 * rules. */
#pragma once

#include "analysis/range.h"
#include "data/metric_name.h"
#include "model/series.h"

/* All that the judgement needs to know of a curve. */
struct curve_values {
    struct range range; /* of its finite values; a caller may narrow it to a part of the curve */
    double first;
    bool ends_nonfinite;
};

/* From the series' statistics, which are kept up to date as it grows. */
struct curve_values curve_values_of(const struct series *s);

/* The baseline against which each curve of one tag is checked. */
struct curve_norm {
    enum direction better;
    bool by_ratio;        /* distances are ratios, as on a log axis */
    struct range typical; /* the median min and max of the curves that end finite; empty if none does */
};

struct curve_norm curve_norm_of(const struct curve_values *curves, size_t count, enum direction better, bool by_ratio);
bool curve_has_diverged(const struct curve_norm *norm, struct curve_values curve);

/* The range with `heights` times its height added at each end. */
struct range range_widened(struct range r, double heights, bool by_ratio);
/* The range outside which a value is of another order of magnitude than those in `r`. */
struct range range_of_same_order(struct range r, bool by_ratio);
