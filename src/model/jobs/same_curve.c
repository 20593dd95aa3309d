#include "model/jobs/same_curve.h"

#include <math.h>

enum { SAMPLES = 16, MOST_SKIPPED = 4, FLOAT_DIGITS = 7, EXACT_POWERS = 22, ZONE_SECONDS = 15 * 60 };
#define FLOAT_ERROR 2e-7

double rounding_of(double value)
{
    const double size = fabs(value);
    double scale = 1;
    for (int decimals = 0; decimals < EXACT_POWERS && size * scale < pow(10, FLOAT_DIGITS); decimals++) {
        if (rint(size * scale) / scale == size)
            return 0.5 / scale;
        scale *= 10;
    }
    return size * FLOAT_ERROR;
}

static bool values_agree(double a, double b)
{
    if (!isfinite(a) || !isfinite(b))
        return !isfinite(a) && !isfinite(b);
    return a == b || fabs(a - b) <= fmax(rounding_of(a), rounding_of(b)) + fabs(a) * FLOAT_ERROR;
}

static struct point point_at(struct point_iterator *w, uint64_t index)
{
    w->index = index;
    return point_iterator_get(w);
}

bool stretch_seek(struct stretch s, int64_t step, struct point_iterator *at)
{
    size_t link = chain_link_of(s.points, s.from);
    for (size_t last = chain_link_of(s.points, s.to - 1); link < last;) {
        const size_t middle = (link + last + 1) / 2;
        if (s.points->at[middle].block->first_step < step)
            link = middle;
        else
            last = middle - 1;
    }
    uint64_t lo = MAX(s.from, s.points->at[link].start);
    for (uint64_t hi = MIN(s.to, s.points->at[link].start + s.points->at[link].block->count); lo < hi;) {
        const uint64_t middle = lo + (hi - lo) / 2;
        if (point_at(at, middle).step < step)
            lo = middle + 1;
        else
            hi = middle;
    }
    at->index = lo;
    return lo < s.to;
}

struct side {
    struct stretch stretch;
    int64_t first_step, last_step;
    struct point_iterator at;
};

static void side_start(struct side *side, struct stretch s)
{
    side->stretch = s;
    side->at.chain = s.points;
    side->at.link = NULL;
    side->last_step = point_at(&side->at, s.to - 1).step;
    side->first_step = point_at(&side->at, s.from).step;
}

static uint64_t side_count(const struct side *side)
{
    return side->stretch.to - side->stretch.from;
}

static bool side_find(struct side *side, int64_t step, struct point *found)
{
    if (!stretch_seek(side->stretch, step, &side->at))
        return false;
    *found = point_iterator_get(&side->at);
    return found->step == step;
}

static int64_t shifted(int64_t step, int shift)
{
    return CLAMP(step, INT64_MIN + 2, INT64_MAX - 2) + shift;
}

struct tally {
    struct agreement sums;
    uint32_t timed;
    double last_value, first_time;
    int direction;
};

static void count_pair(struct tally *t, struct point a, struct point b)
{
    const double value = number_real(a.value);
    const double lag = a.wall_time - b.wall_time;
    if (isfinite(lag)) {
        t->first_time = t->timed++ ? t->first_time : a.wall_time;
        t->sums.seconds = fabs(a.wall_time - t->first_time);
        t->sums.lag += fabs(lag);
        t->sums.zoned_lag += fabs(remainder(lag, ZONE_SECONDS));
    }
    if (!isfinite(value) || (t->sums.values && value == t->last_value))
        return;
    const int direction = t->sums.values++ ? ORDER(value, t->last_value) : 0;
    t->sums.turns += direction * t->direction < 0;
    t->sums.digits += fmax(0, log10(fabs(value) / (20 * fmax(rounding_of(value), rounding_of(number_real(b.value))))));
    t->direction = direction;
    t->last_value = value;
}

enum { BY_POSITION = 2 };

/* Pairs points whose steps differ by `shift`, or with BY_POSITION those that come equally far into their stretches. */
static struct agreement compare_sides(struct side *sparse, struct side *dense, int shift)
{
    uint64_t from = sparse->stretch.from;
    uint64_t count = MIN(side_count(sparse), side_count(dense));
    if (shift != BY_POSITION) {
        stretch_seek(sparse->stretch, shifted(dense->first_step, -shift), &sparse->at);
        from = sparse->at.index;
        stretch_seek(sparse->stretch, shifted(dense->last_step, 1 - shift), &sparse->at);
        count = sparse->at.index - MIN(from, sparse->at.index);
    }
    struct tally t = {0};
    const uint64_t samples = MIN(count, SAMPLES);
    for (uint64_t sample = 0, next = 0; samples > 1 && sample < samples; sample++) {
        /* The last two are both taken, since the last may be excused. */
        const uint64_t wanted = sample + 2 >= samples ? MAX(next, count - (samples - sample))
                                                      : MAX(next, sample * (count - 2) / (samples - 2));
        struct point a;
        struct point b;
        bool found = false;
        for (next = wanted; !found && next < MIN(count, wanted + MOST_SKIPPED); next++) {
            a = point_at(&sparse->at, from + next);
            if (shift == BY_POSITION)
                b = point_at(&dense->at, dense->stretch.from + next);
            found = shift == BY_POSITION || side_find(dense, shifted(a.step, shift), &b);
        }
        if (found && values_agree(number_real(a.value), number_real(b.value)))
            count_pair(&t, a, b);
        /* A last point may be a bar's frame, or a final evaluation. */
        else if (found && sparse->at.index + 1 < sparse->stretch.to && dense->at.index + 1 < dense->stretch.to)
            return (struct agreement){.differs = true, .parts = t.sums.digits >= FLOAT_DIGITS};
    }
    t.sums.agrees = t.sums.values > 1;
    t.sums.lag = t.timed ? t.sums.lag / t.timed : (double)NAN;
    t.sums.zoned_lag = t.timed ? t.sums.zoned_lag / t.timed : (double)NAN;
    t.sums.interval = t.sums.seconds / (double)MAX(count, 1);
    return t.sums;
}

static double steps_between_points(const struct side *side)
{
    return ((double)side->last_step - (double)side->first_step) / (double)MAX(side_count(side) - 1, 1);
}

struct agreement stretches_compare(struct stretch a, struct stretch b)
{
    static const int shifts[] = {0, 1, -1, BY_POSITION};
    struct side sides[2];
    side_start(&sides[0], a);
    side_start(&sides[1], b);
    const size_t sparser = steps_between_points(&sides[1]) > steps_between_points(&sides[0]);
    struct agreement failure = {0};
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        const struct agreement found = compare_sides(&sides[sparser], &sides[!sparser], shifts[i]);
        if (found.agrees)
            return found;
        failure.differs = failure.differs || (found.differs && shifts[i] != BY_POSITION);
        failure.parts = failure.parts || found.parts;
    }
    return failure;
}

bool stretches_end_alike(struct stretch a, struct stretch b)
{
    enum { MOST_COMPARED = 3 };
    struct side first;
    struct side second;
    side_start(&first, a);
    side_start(&second, b);
    stretch_seek(b, shifted(first.last_step, 1), &second.at);
    const uint64_t end = second.at.index;
    size_t compared = 0;
    for (uint64_t i = end; i > b.from && end - i < SAMPLES && compared < MOST_COMPARED; i--) {
        const struct point other = point_at(&second.at, i - 1);
        struct point own;
        if (!side_find(&first, other.step, &own))
            continue;
        if (!values_agree(number_real(own.value), number_real(other.value)))
            return false;
        /* Any two curves that have turned NaN agree from there on. */
        compared += isfinite(number_real(own.value)) != 0;
    }
    return compared > 0;
}
