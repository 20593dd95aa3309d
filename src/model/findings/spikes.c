/* The loss jumped, and recovered. */
#include "model/findings/rules.h"

enum { RECENT = 8, FEWEST_BEFORE = 16, NEARBY = 32, LONGEST_CLIMB = 4, MOST_REPORTED = 4, TIMES_THE_NOISE = 4 };

struct spike {
    size_t first, peak, end;
    double level;
};

/* How far the values nearby usually stray from the level before them. */
static double noise_around(const struct course *c, const struct spike *s)
{
    double heights[2 * NEARBY];
    size_t count = 0;
    for (size_t i = MAX(s->first, NEARBY + RECENT) - NEARBY; i < MIN(s->end + RECENT + NEARBY, c->count); i++)
        if (i < s->first || i >= s->end + RECENT)
            heights[count++] = fabs(course_height(c, c->at[i]->max, course_level(c, i - RECENT, i)));
    return quantile_of(heights, count, 0.8);
}

/* A quick test that nearly every stretch fails: it stands twice as high as all those just before. */
static bool stands_out(const struct course *c, size_t at)
{
    double highest = -INFINITY;
    for (size_t i = at - LONGEST_CLIMB - RECENT; i < at - LONGEST_CLIMB && highest < c->at[at]->max; i++)
        highest = MAX(c->at[i]->max, highest);
    return highest < c->at[at]->max &&
           c->at[at]->max - highest > highest - course_mean(c, at - LONGEST_CLIMB - RECENT, at - LONGEST_CLIMB);
}

static bool is_spike(const struct training *t, size_t peak, struct spike *s)
{
    const struct course *const c = &t->loss;
    *s = (struct spike){peak, peak, peak + 1, course_level(c, peak - LONGEST_CLIMB - RECENT, peak - LONGEST_CLIMB)};
    const double rise = c->at[peak]->max - s->level;
    if (rise < fmax(fabs(s->level) / 4, (c->means[0] - s->level) / 10))
        return false;
    for (; s->end < c->count && c->means[s->end] > s->level + rise / 4; s->end++)
        if (c->at[s->end]->max > c->at[peak]->max)
            return false;
    while (peak - s->first < LONGEST_CLIMB && c->at[s->first - 1]->max > s->level + rise / 4)
        s->first--;
    /* A loss that blew up a thousandfold is not back at a quarter of that. */
    const double back = s->level + fmax(fabs(s->level), (c->means[0] - s->level) / 4);
    while (s->end < c->count && c->means[s->end] > back)
        s->end++;
    const bool is_brief = s->end - s->first <= MAX(RECENT, peak / 8) || c->at[peak]->max > 2 * fabs(c->means[0]);
    return s->end < c->count && is_brief &&
           course_height(c, c->at[peak]->max, s->level) > TIMES_THE_NOISE * noise_around(c, s) &&
           !schedule_restarts(t, s->first - 1, peak);
}

/* What comes at even intervals is part of the training, such as each epoch's last batch, or each fold's start. */
static bool are_regular(const struct course *c, const struct spike *spikes, size_t count)
{
    const double period = (double)(spikes[count - 1].peak - spikes[0].peak) / (double)(count - 1);
    bool regular = count > 2 || fabs((double)spikes[0].peak - period) <= 1.5;
    for (size_t i = 1; i < count; i++)
        regular = regular && fabs((double)(spikes[i].peak - spikes[i - 1].peak) - period) <= 1.5;
    return regular && (double)(c->count - spikes[count - 1].peak) < 2 * period;
}

static size_t count_higher(const struct course *c, const struct spike *spikes, size_t count, size_t at)
{
    size_t higher = 0;
    for (size_t i = 0; i < count; i++) {
        const int order = ORDER(c->at[spikes[i].peak]->max, c->at[spikes[at].peak]->max);
        higher += order > 0 || (order == 0 && i < at);
    }
    return higher;
}

void find_spikes(const struct training *t, finding_vector *out)
{
    const struct course *const c = &t->loss;
    struct spike spikes[MOST_STRETCHES];
    size_t count = 0;
    /* A jump that began a divergence, or came after it, was not recovered from. */
    const bool has_diverged = out->len && out->at[0].kind == FINDING_DIVERGED;
    const size_t end = has_diverged ? course_find(c, out->at[0].step + 1) : c->count + 1;
    for (size_t i = FEWEST_BEFORE; i + 1 < end; i++)
        if (stands_out(c, i) && is_spike(t, i, &spikes[count]))
            i = spikes[count++].end + LONGEST_CLIMB;
    if (count > 1 && are_regular(c, spikes, count))
        return;
    for (size_t i = 0; i < count; i++) {
        const struct spike *const s = &spikes[i];
        const double top = c->at[s->peak]->max;
        if (count_higher(c, spikes, count, i) < MOST_REPORTED)
            VEC_PUSH(out, (struct finding){
                              FINDING_SPIKE, .tag = c->series->tag,
                              .step = course_first_above(c, s->first, s->level + (top - s->level) / 4).step,
                              .peak_step = course_first_above(c, s->peak, top).step, .before = s->level, .after = top});
    }
}
