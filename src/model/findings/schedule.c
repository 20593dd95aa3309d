/* What the learning rate explains. */
#include "model/findings/rules.h"

bool schedule_restarts(const struct training *t, size_t from, size_t to)
{
    const struct course *const rate = &t->rate;
    if (!rate->count)
        return false;
    const size_t last = MIN(course_find(rate, t->loss.at[to]->step) + 1, rate->count - 1);
    size_t top = MIN(course_find(rate, t->loss.at[from]->step), last);
    for (size_t i = top; i <= last; i++)
        top = rate->means[i] > rate->means[top] ? i : top;
    size_t trough = top;
    while (trough && rate->means[trough - 1] < rate->means[trough])
        trough--;
    double earlier = 0;
    for (size_t i = 0; i < trough; i++)
        earlier = fmax(earlier, rate->at[i]->max);
    /* The very top of the first cycle may not have been logged. */
    return rate->means[top] > 1.5 * rate->means[trough] && rate->means[top] < 1.25 * earlier;
}

bool schedule_warms_up(const struct training *t)
{
    const struct course *const rate = &t->rate;
    return rate->count > 1 && rate->means[rate->count - 1] > 1.05 * rate->means[(rate->count - 1) * 2 / 3];
}
