/* Steps a second fell by half or more, and stayed there. */
#include "model/findings/rules.h"

/* A job that is over in seconds is at the mercy of whatever else runs. */
enum { PARTS = 10, SHORTEST_PART = 8, LEAST_SECONDS = 30 };

/* Seconds a step, from one point to the next. It is a median, so pauses to evaluate or to restart do not count. */
static double usual_pace(const struct digest *d, size_t from, size_t to)
{
    double paces[MOST_STRETCHES];
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        if (d->at[i].pace >= 0)
            paces[count++] = d->at[i].pace;
    return count ? quantile_of(paces, count, 0.5) : (double)NAN;
}

/* Over whole stretches, less the slowest few. A coarse clock, or points that are logged in bursts, do not skew it. */
static double overall_pace(const struct digest *d, size_t from, size_t to)
{
    double paces[MOST_STRETCHES];
    size_t count = 0;
    for (size_t i = MAX(from, 1); i < to; i++) {
        paces[count] = (d->at[i].time - d->at[i - 1].time) / ((double)d->at[i].step - (double)d->at[i - 1].step);
        count += isfinite(paces[count]) ? 1 : 0;
    }
    if (!count)
        return NAN;
    const double slowest = quantile_of(paces, count, 0.85);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fmin(paces[i], slowest);
    return sum / (double)count;
}

/* The start of the ending in which slow stretches most outnumber fast ones. */
static size_t onset_of(const struct digest *d, double slow)
{
    size_t onset = d->count;
    int most = 0;
    int lead = 0;
    for (size_t i = d->count; i-- > 1;) {
        lead += ORDER(d->at[i].pace, slow);
        onset = lead > most ? i : onset;
        most = MAX(most, lead);
    }
    return onset;
}

void find_slowdown(const struct series *s, const struct digest *d, finding_vector *out)
{
    const size_t part = MAX(d->count / PARTS, SHORTEST_PART);
    if (d->count <= 2 * part)
        return;
    const double early = usual_pace(d, 0, 2 * part);
    const double late = usual_pace(d, d->count - part, d->count);
    if (!(early > 0 && late >= 2 * early && usual_pace(d, d->count - part / 2, d->count) >= 1.5 * early))
        return;
    const size_t onset = onset_of(d, sqrt(early * late));
    if (onset < part || d->count - onset < part)
        return;
    const double before = usual_pace(d, 0, onset);
    const double steps = (double)d->last_step - (double)d->at[onset].step;
    /* Steps that are logged at another interval may be of another kind. */
    const double spacing_before = ((double)d->at[onset - 1].step - (double)d->at[0].step) / (double)(onset - 1);
    if (late >= 2 * before && late * steps >= LEAST_SECONDS &&
        2 * steps > spacing_before * (double)(d->count - onset) &&
        overall_pace(d, onset, d->count) >= 1.5 * overall_pace(d, 0, onset))
        VEC_PUSH(out, (struct finding){FINDING_SLOWDOWN, .tag = s->tag, .step = d->at[onset - 1].step,
                                       .before = 1 / before, .after = 1 / late});
}
