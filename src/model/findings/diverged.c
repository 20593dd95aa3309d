/* The loss has ended far above its best. */
#include "model/findings/rules.h"
#include "model/nan_verdict.h"

enum { PARTS = 20, SHORTEST_PART = 3, BLOWN_UP = 10 };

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

static bool find_rise(const struct training *t, struct finding *out)
{
    const struct course *const c = &t->loss;
    const size_t part = MAX(c->count / PARTS, SHORTEST_PART);
    if (c->count < 2 * part)
        return false;
    const double least = course_least(c, 0, c->count);
    const double end = course_level(c, c->count - part, c->count);
    if (end - least <= fmax(fabs(least) / 8, (c->means[0] - least) / 200))
        return false;
    const double best = best_level(c, part);
    const double far = far_above(c, best);
    const bool has_blown_up = end > BLOWN_UP * fabs(course_level(c, 0, part));
    const size_t onset = onset_of(c, best + far / 2, has_blown_up ? part / 2 : 0);
    if (end - best <= far || c->count - onset < part ||
        course_height(c, end, best) < fmax(2, 6 / sqrt((double)part)) * usual_change(c))
        return false;
    if (end - best < 2 * greatest_wave(c, part, onset) || may_be_recovering(c, part, onset, best) ||
        validation_is_at_best(&t->validation, c->at[onset]->step) ||
        (end < c->means[0] && schedule_restarts(t, onset - 1, onset)))
        return false;
    *out = (struct finding){FINDING_DIVERGED, .tag = c->series->tag,
                            .step = course_first_above(c, onset, best + far / 2).step, .before = best, .after = end};
    return true;
}

void find_divergence(const struct training *t, finding_vector *out)
{
    const struct series *const s = t->loss.series;
    const struct nan_verdict nan = series_nan_verdict(s);
    struct finding f;
    if (find_rise(t, &f))
        VEC_PUSH(out, f);
    else if (nan.ends_in_nan && t->run->nonfinite)
        VEC_PUSH(out, (struct finding){FINDING_DIVERGED, .tag = s->tag, .step = series_point(s, nan.first_at).step,
                                       .before = NAN, .after = NAN});
}
