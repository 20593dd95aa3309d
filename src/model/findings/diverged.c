/* The loss has ended far above its best. */
#include "model/findings/rules.h"
#include "model/nan_verdict.h"

enum { PARTS = 20, SHORTEST_PART = 3 };
/* In a long run, a rise need not last for a whole part. */
enum { LASTING_POINTS = 200, LASTING_POINTS_IF_BLOWN_UP = 50 };

static size_t part_of(const struct course *c)
{
    return MAX(c->count / PARTS, SHORTEST_PART);
}

static size_t stretches_for(const struct course *c, uint64_t points)
{
    return (size_t)CLAMP(points / (c->at[1]->first - c->at[0]->first), SHORTEST_PART, part_of(c));
}

static double best_level(const struct course *c, size_t part)
{
    double best = INFINITY;
    for (size_t i = 0; i + 2 * part <= c->count; i += part)
        best = fmin(best, course_level(c, i, i + part));
    return best;
}

/* It has given back a third of its progress, or has grown tenfold and given back a hundredth. */
static double far_above(const struct course *c, double best)
{
    const double progress = c->means[0] - best;
    return fmax(fabs(best) / 4, fmin(progress / 3, best > 0 ? fmax(9 * best, progress / 100) : (double)INFINITY));
}

static double usual_change(const struct course *c)
{
    double changes[MOST_STRETCHES];
    for (size_t i = 1; i < c->count; i++)
        changes[i - 1] = fabs(course_height(c, c->means[i], c->means[i - 1]));
    return quantile_of(changes, c->count - 1, 0.5);
}

/* The greatest rise before `end` that the loss came back from. */
static double greatest_wave(const struct course *c, size_t part, size_t end)
{
    double low = INFINITY;
    double rise = 0;
    double peak = 0;
    double greatest = 0;
    for (size_t i = 0; i + part <= end; i += part) {
        const double level = course_level(c, i, i + part);
        low = fmin(low, level);
        if (level - low > rise) {
            rise = level - low;
            peak = level;
        }
        greatest = fmax(greatest, fmin(rise, peak - level));
    }
    return greatest;
}

/* A spike looks like a divergence until it is over. */
static bool may_be_recovering(const struct course *c, size_t part, size_t onset, double best)
{
    const size_t lasted = c->count - onset;
    return lasted < 3 * part && course_mean(c, c->count - lasted / 2, c->count) - best <
                                    0.75 * (course_mean(c, onset, onset + lasted / 2) - best);
}

/* A loss also rises when the task gets harder, or a term gains weight. */
static bool validation_is_at_best(const struct course *v, int64_t step)
{
    return v->count > 1 && course_find(v, step) < v->count &&
           v->means[v->count - 1] <= course_least(v, 0, v->count - 1) + 0.02 * fabs(v->means[v->count - 1]);
}

/* Where the loss went above `high` for good. One that has blown up may still dip under it for a few stretches. */
static size_t onset_of(const struct course *c, double high, size_t longest_dip)
{
    size_t onset = c->count;
    for (size_t i = c->count; i > 1 && onset - i <= longest_dip; i--)
        onset = c->means[i - 1] > high ? i - 1 : onset;
    return onset;
}

/* Of a short curve, the evidence is its own points. */
static struct finding rise_from(const struct course *c, size_t onset, double high, double best, double end)
{
    const bool is_short = part_of(c) == SHORTEST_PART;
    return (struct finding){FINDING_DIVERGED, .tag = c->series->tag, .step = course_first_above(c, onset, high).step,
                            .before = is_short ? course_least(c, 0, onset) : best,
                            .after = is_short ? c->means[c->count - 1] : end};
}

void find_blow_up(const struct course *c, finding_vector *out)
{
    const size_t part = part_of(c);
    if (c->count < 2 * part)
        return;
    const size_t last = stretches_for(c, LASTING_POINTS_IF_BLOWN_UP);
    const double start = fmax(c->means[0], course_level(c, 0, part));
    if (start <= 0 || course_least(c, c->count - last, c->count) <= BLOWN_UP * start)
        return;
    const size_t onset = onset_of(c, start, 0);
    const double best = best_level(c, part);
    if (!may_be_recovering(c, part, onset, best))
        VEC_PUSH(out, rise_from(c, onset, start, best, course_level(c, c->count - last, c->count)));
}

/* Over its last `last` stretches. */
static bool find_rise(const struct training *t, size_t last, finding_vector *out)
{
    const struct course *const c = &t->loss;
    const size_t part = part_of(c);
    const double least = course_least(c, 0, c->count);
    const double end = course_level(c, c->count - last, c->count);
    if (end - least <= fmax(fabs(least) / 8, (c->means[0] - least) / 200))
        return false;
    const double best = best_level(c, part);
    const double far = far_above(c, best);
    const bool has_blown_up = end > BLOWN_UP * fabs(course_level(c, 0, part));
    const size_t onset = onset_of(c, best + far / 2, has_blown_up ? part / 2 : 0);
    if (end - best <= far || c->count - onset < last ||
        course_height(c, end, best) < fmax(2, 6 / sqrt((double)last)) * usual_change(c))
        return false;
    if (end - best < 2 * greatest_wave(c, part, onset) || may_be_recovering(c, part, onset, best) ||
        validation_is_at_best(&t->validation, c->at[onset]->step) ||
        (end < c->means[0] && schedule_restarts(t, onset - 1, onset)))
        return false;
    VEC_PUSH(out, rise_from(c, onset, best + far / 2, best, end));
    return true;
}

void find_divergence(const struct training *t, finding_vector *out)
{
    const struct series *const s = t->loss.series;
    const struct nan_verdict nan = series_nan_verdict(s);
    const struct course *const c = &t->loss;
    const size_t part = part_of(c);
    if (c->count >= 2 * part && !t->has_growing_weight) {
        const size_t brief = stretches_for(c, LASTING_POINTS);
        if (find_rise(t, part, out) || (brief < part && find_rise(t, brief, out)))
            return;
    }
    find_blow_up(c, out);
    if (out->len || !nan.ends_in_nan || !t->run->nonfinite)
        return;
    const struct point first = series_point(s, nan.first_at);
    VEC_PUSH(out, (struct finding){FINDING_DIVERGED, .tag = s->tag, .step = first.step, .before = NAN,
                                   .after = number_real(first.value)});
}
