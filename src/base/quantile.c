#include "base/quantile.h"

/* By selection, since sorting would take most of the callers' time. */
double quantile_of(double *values, size_t count, double share)
{
    const size_t wanted = (size_t)(share * (double)count);
    for (size_t from = 0, to = count; to - from > 1;) {
        const double pivot = values[from + (to - from) / 2];
        size_t below = from;
        size_t above = to;
        for (size_t i = from; i < above;) {
            const double value = values[i];
            const size_t place = value < pivot ? below++ : value > pivot ? --above : i;
            values[i] = values[place];
            values[place] = value;
            i += !(value > pivot);
        }
        if (wanted >= below && wanted < above)
            break;
        from = wanted < below ? from : above;
        to = wanted < below ? below : to;
    }
    return values[wanted];
}
