/* The loss never left its starting level, or froze early. */
#include "model/findings/rules.h"
#include "model/run_relations.h"

enum { PARTS = 10, FEWEST_STRETCHES = 10, FEWEST_STEPS = 300, FEWEST_VALIDATIONS = 10, TELLING_VALIDATIONS = 3 };

/* As shares of the level. */
#define FLAT 0.01
#define FLAT_VALIDATION 0.005
#define NEAR_START 0.05

/* A slow start is common, so a short or a young run is not judged. Nor is one that resumes another. */
static bool has_had_its_chance(const struct training *t)
{
    const struct course *const c = &t->loss;
    const double first = (double)c->at[0]->step;
    const double last = (double)c->at[c->count - 1]->step;
    const double planned = t->run->facts.planned_steps ? (double)t->run->facts.planned_steps : run_plan(t->run).steps;
    return first <= last / 10 && last >= planned / 10 && !schedule_warms_up(t) &&
           (last >= FEWEST_STEPS || t->validation.count >= FEWEST_VALIDATIONS || t->run->facts.unit == UNIT_EPOCHS);
}

/* From the first third of the stretches to the last. */
static double fall_since(const struct course *c, size_t from)
{
    const size_t third = MAX((c->count - from) / 3, 1);
    return course_mean(c, from, from + third) - course_mean(c, c->count - third, c->count);
}

/* As a standard deviation, which for plain noise is about the median change. */
static double noise_since(const struct course *c, size_t from)
{
    double changes[MOST_STRETCHES];
    for (size_t i = from + 1; i < c->count; i++)
        changes[i - from - 1] = fabs(c->means[i] - c->means[i - 1]);
    return quantile_of(changes, c->count - from - 1, 0.5);
}

enum flatness { NOT_FLAT, MAY_BE_FLAT /* noise would hide a change */, SURELY_FLAT };

static enum flatness flatness_since(const struct training *t, size_t from, double level)
{
    const struct course *const v = &t->validation;
    const size_t first_validation = course_find(v, t->loss.at[from]->step);
    const bool is_validated = v->count - first_validation >= TELLING_VALIDATIONS;
    const double validation_fall =
        is_validated ? fall_since(v, first_validation) / fabs(v->means[v->count - 1]) : (double)NAN;
    if (validation_fall > FLAT_VALIDATION)
        return NOT_FLAT;
    const double doubt = 3 * noise_since(&t->loss, from) * sqrt(6 / (double)(t->loss.count - from));
    if (fabs(fall_since(&t->loss, from)) > fmax(FLAT * fabs(level), doubt))
        return NOT_FLAT;
    return doubt <= 2 * FLAT * fabs(level) || validation_fall >= -FLAT_VALIDATION ? SURELY_FLAT : MAY_BE_FLAT;
}

/* The step from which at least three stretches are all within `tolerance` of the value; else INT64_MAX. */
static int64_t constant_since(const struct course *c, double value, double tolerance)
{
    size_t from = c->count;
    while (from && fabs(c->means[from - 1] - value) <= tolerance)
        from--;
    return c->count - from >= TELLING_VALIDATIONS ? c->at[from]->step : INT64_MAX;
}

static bool has_frozen_at(const struct training *t, int64_t step, double level)
{
    const size_t from = course_find(&t->loss, step);
    return from <= t->loss.count / 3 && flatness_since(t, from, level) != NOT_FLAT;
}

/* A rate that is far too high throws the loss up within a few steps, and it then settles where it began. */
static double start_near(const struct course *c, double level)
{
    const double first = number_real(series_point(c->series, 0).value);
    return c->means[0] > 2 * fabs(level) && first < c->means[0] ? first : c->means[0];
}

static bool stays_at_start(const struct training *t, double level)
{
    const struct course *const c = &t->loss;
    const struct course *const v = &t->validation;
    if (v->count && v->means[0] - v->means[v->count - 1] > NEAR_START * fabs(v->means[0]))
        return false;
    if (fabs(course_level(c, 0, MAX(c->count / PARTS, 2)) - level) > 4 * NEAR_START * fabs(level))
        return false;
    const double leeway = fmax(NEAR_START * fabs(level), 3 * noise_since(c, 0));
    return fabs(start_near(c, level) - level) <= leeway && level - course_least(c, 0, c->count) <= 2 * leeway &&
           flatness_since(t, c->count / PARTS, level) == SURELY_FLAT;
}

void find_plateau_cause(const struct training *t, finding_vector *out)
{
    const struct course *const c = &t->loss;
    if (c->count < FEWEST_STRETCHES || !has_had_its_chance(t))
        return;
    const double level = course_mean(c, c->count / 2, c->count);
    const struct course *const exact = t->validation.count ? &t->validation : c;
    const double last = exact->means[exact->count - 1];
    const int64_t without_rate = constant_since(&t->rate, 0, 0);
    const int64_t unchanged = constant_since(exact, last, 1e-6 * fabs(last));
    struct finding f = {FINDING_NOT_LEARNING, .tag = c->series->tag, .before = start_near(c, level), .after = level};
    if (level == 0)
        return;
    /* A rate that was never above 0 may only have been rounded. */
    if (t->rate.count && t->rate.series->stats.max > 0 && has_frozen_at(t, without_rate, level)) {
        f.plateau_cause = PLATEAU_WITHOUT_RATE;
        f.step = without_rate;
    } else if (stays_at_start(t, level)) {
        f.step = c->at[0]->step;
    } else if (c->means[0] - level < fabs(c->means[0]) / 4 && has_frozen_at(t, unchanged, level)) {
        /* An easy problem may converge exactly too, but its loss falls further first. */
        f = (struct finding){FINDING_NOT_LEARNING, PLATEAU_EXACTLY, exact->series->tag, unchanged, .after = last};
    } else {
        return;
    }
    VEC_PUSH(out, f);
}
