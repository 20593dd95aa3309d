#include "model/divergence.h"

#include "base/words.h"

#include <math.h>

/* fp16 training skips a step whose gradients overflow. It skips more at the start, while it finds its scale. */
enum { SKIPPED_STEPS = 5, SKIPPED_FIRST_STEPS = 20 };
enum { TELLING_ZEROS = 3 };

static bool is_nonfinite(double value)
{
    return !isfinite(value);
}

static bool is_zero(double value)
{
    return value == 0;
}

/* How many of the last points pass the test. */
static uint64_t count_at_end(const struct series *s, bool (*test)(double value))
{
    const struct chain *const current = series_current(s);
    uint64_t count = 0;
    for (size_t link = current->len; link-- > 0;) {
        const struct block *const b = current->at[link].block;
        const bool is_uniform = b->nonfinite == b->count || (!b->nonfinite && b->min == b->max);
        for (size_t i = b->count; i > 0 && test(number_real(block_value(b, i - 1))); i = is_uniform ? 0 : i - 1)
            count += is_uniform ? b->count : 1;
        if (count < chain_count(current) - current->at[link].start)
            break;
    }
    return count;
}

bool series_has_diverged(const struct series *s)
{
    if (!s->stats.nonfinite)
        return series_collapse_at(s) != NO_POINT;
    const struct bytes tag = name_bytes(s->tag);
    const bool was_ever_finite = s->stats.min_at != NO_POINT;
    if (metric_is_loss(tag))
        return true;
    const bool is_gradient = text_mentions(tag, "grad gnorm");
    if (!was_ever_finite && !is_gradient)
        return false; /* there has been nothing to measure, as before the first episode */
    const uint64_t usual = !is_gradient ? 0 : was_ever_finite ? SKIPPED_STEPS : SKIPPED_FIRST_STEPS;
    for (size_t i = 0; i < series_line_count(s); i++)
        if (count_at_end(series_line(s, i), is_nonfinite) > usual)
            return true;
    return false;
}

static bool has_series_ending_in_nan(const struct run *run)
{
    VEC_EACH (i, &run->series) {
        const struct series *const s = run->series.at[i];
        if (s->stats.nonfinite && is_nonfinite(number_real(series_last_value(s))))
            return true;
    }
    return false;
}

/* From a level near that of the start, and not by a steady descent. */
static bool drops_at_once(const struct series *s, uint64_t first_zero)
{
    const double last = number_real(series_point(s, first_zero - 1).value);
    return first_zero > 1 && last > number_real(series_point(s, 0).value) / 10 &&
           1.5 * last > number_real(series_point(s, first_zero - 2).value);
}

uint64_t series_collapse_at(const struct series *s)
{
    if (s->stats.min != 0 || s->stats.max <= 0 || s->lines || !s->run || !metric_is_training_loss(name_bytes(s->tag)))
        return NO_POINT;
    const uint64_t zeros = count_at_end(s, is_zero);
    const uint64_t first = series_count(s) - zeros;
    if (!zeros || has_series_ending_in_nan(s->run))
        return zeros ? first : NO_POINT;
    return zeros >= TELLING_ZEROS && first == s->stats.min_at && drops_at_once(s, first) ? first : NO_POINT;
}
