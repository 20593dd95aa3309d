#include "query/histogram/percentiles.h"

#include "base/alloc.h"

#include <math.h>

/* Writers use the largest double for "no edge", and the width of a range must stay finite. */
#define FARTHEST_EDGE 1e300

static bool is_finite(struct bucket b)
{
    return fabs(b.left) <= FARTHEST_EDGE && fabs(b.right) <= FARTHEST_EDGE;
}

static void find_inner_percentiles(const struct histogram *h, struct percentiles *s)
{
    static const double shares[PERCENTILES] = {0, 0.0668, 0.1587, 0.3085, 0.5, 0.6915, 0.8413, 0.9332, 1};
    size_t next = 1;
    double below = 0;
    for (size_t i = 0; i < h->len; i++) {
        const struct bucket b = h->buckets[i];
        if (!is_finite(b))
            continue;
        for (; next < HIGHEST && below + b.count > shares[next] * s->finite; next++)
            s->at[next] = MIN(b.left, b.right) + (shares[next] * s->finite - below) / b.count * fabs(b.right - b.left);
        below += b.count;
    }
    for (; next < HIGHEST; next++)
        s->at[next] = s->at[HIGHEST];
}

struct percentiles percentiles_of(const struct histogram *h)
{
    struct percentiles s = {.flawed = h->nonfinite, .at = {[0] = NAN, [HIGHEST] = NAN}};
    for (size_t i = 0; i < h->len; i++) {
        const struct bucket b = h->buckets[i];
        if (!is_finite(b)) {
            s.flawed = true;
            continue;
        }
        s.finite += b.count;
        s.at[0] = fmin(s.at[0], MIN(b.left, b.right));
        s.at[HIGHEST] = fmax(s.at[HIGHEST], MAX(b.left, b.right));
    }
    find_inner_percentiles(h, &s);
    return s;
}

void bins_add(const struct bins *b, struct bucket bucket)
{
    const double len = (double)b->len;
    const double from = (MIN(bucket.left, bucket.right) - b->lo) / (b->hi - b->lo) * len;
    const double to = (MAX(bucket.left, bucket.right) - b->lo) / (b->hi - b->lo) * len;
    if (!is_finite(bucket) || !b->len || !(to >= 0 && from <= len))
        return;
    if (from == to) {
        b->counts[MIN((size_t)from, b->len - 1)] += bucket.count;
        return;
    }
    for (size_t i = (size_t)MAX(from, 0.0); i < b->len && (double)i < to; i++)
        b->counts[i] += bucket.count * ((MIN(to, (double)i + 1) - MAX(from, (double)i)) / (to - from));
}

double bins_peak(const struct bins *b)
{
    double peak = 0;
    for (size_t i = 0; i < b->len; i++)
        peak = fmax(peak, b->counts[i]);
    return peak;
}
