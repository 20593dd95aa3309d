/* Validation has clearly worsened while training improved. */
#include "model/findings/rules.h"

enum { FEWEST_SMOOTHED = 12, FEWEST_WORSE = 2 };

/* The median of a point and its neighbours, where there are enough to spare. */
static double level_at(const struct course *c, size_t i)
{
    return c->count < FEWEST_SMOOTHED || i == 0 ? c->means[i] : course_level(c, i - 1, i + 2);
}

/* How far a point usually lies from the line between its neighbours. */
static double roughness(const struct course *c)
{
    double distances[MOST_STRETCHES];
    for (size_t i = 2; i < c->count; i++)
        distances[i - 2] = fabs(c->means[i - 1] - c->means[i - 2] / 2 - c->means[i] / 2);
    return quantile_of(distances, c->count - 2, 0.5);
}

void find_overfitting(const struct training *t, finding_vector *out)
{
    const struct course *const v = &t->validation;
    const struct course *const c = &t->loss;
    if (v->count <= FEWEST_WORSE || c->count <= FEWEST_WORSE)
        return;
    const size_t end = v->count - MAX(v->count / 10, FEWEST_WORSE);
    const double worse = course_least(v, end, v->count);
    if (worse <= course_least(v, 0, end) + 0.05 * fabs(worse))
        return;
    size_t best_at = 0;
    for (size_t i = 1; i < end; i++)
        best_at = level_at(v, i) < level_at(v, best_at) ? i : best_at;
    const double best = level_at(v, best_at);
    if (worse - best <= fmax(0.05 * fabs(best), (c->means[0] - best) / 100) ||
        course_mean(v, end, v->count) - best < 4 * roughness(v))
        return;
    /* The median has a tie wherever the curve turns. */
    best_at += best_at + 1 < end && v->means[best_at + 1] < v->means[best_at];
    const size_t from = MIN(course_find(c, v->at[best_at]->step), c->count - 2);
    const size_t third = MAX((c->count - from) / 3, 1);
    /* The way down from a spike is no improvement. */
    const double before =
        fmin(course_level(c, from, from + third), course_level(c, from - MIN(from, third / 2), from + 1));
    const double after = course_level(c, c->count - third, c->count);
    if (before - after <= 0.02 * fabs(before))
        return;
    VEC_PUSH(out,
             (struct finding){FINDING_OVERFIT, .tag = v->series->tag, .step = v->at[best_at]->step,
                              .before = v->means[best_at], .after = v->means[v->count - 1],
                              .training_before = course_level(c, from - MIN(from, third / 4), from + third / 4 + 1),
                              .training_after = course_level(c, c->count - third / 2 - 1, c->count)});
}
