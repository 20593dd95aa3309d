#include "model/nan_verdict.h"

#include "base/words.h"

/* fp16 training skips a step whose gradients overflow. It skips more at the start, while the loss scale is being
 * tuned. */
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

static bool has_series_ending_in_nan(const struct run *run)
{
    VEC_EACH (i, &run->series)
        if (series_ends_nonfinite(run->series.at[i]) && !run->series.at[i]->is_defined)
            return true;
    return false;
}

/* Whether the loss fell to 0 abruptly, from over a tenth of its first value, rather than by a steady descent. */
static bool drops_at_once(const struct series *s, uint64_t first_zero)
{
    const double last = number_real(series_point(s, first_zero - 1).value);
    return first_zero > 1 && last > number_real(series_point(s, 0).value) / 10 &&
           1.5 * last > number_real(series_point(s, first_zero - 2).value);
}

static uint64_t first_zero_for_nan(const struct series *s)
{
    if (s->stats.min != 0 || s->stats.max <= 0 || s->lines || s->is_defined || !s->run ||
        number_real(series_last_value(s)) != 0 || !metric_is_training_loss(name_bytes(s->tag)))
        return NO_POINT;
    const uint64_t zeros = count_at_end(s, is_zero);
    const uint64_t first = series_count(s) - zeros;
    if (has_series_ending_in_nan(s->run))
        return first;
    return zeros >= TELLING_ZEROS && first == s->stats.min_at && drops_at_once(s, first) ? first : NO_POINT;
}

struct nan_verdict series_nan_verdict(const struct series *s)
{
    const uint64_t zeros_at = first_zero_for_nan(s);
    return (struct nan_verdict){zeros_at, zeros_at == NO_POINT ? INT64_MAX : series_point(s, zeros_at).step,
                                MIN(s->stats.first_nonfinite_at, zeros_at),
                                zeros_at != NO_POINT || series_ends_nonfinite(s)};
}

static bool is_of_gradient(struct bytes tag)
{
    return text_mentions(tag, "grad gnorm");
}

bool series_nan_is_fatal(const struct series *s)
{
    if (!s->stats.nonfinite || s->is_defined)
        return first_zero_for_nan(s) != NO_POINT;
    const struct bytes tag = name_bytes(s->tag);
    const bool was_ever_finite = s->stats.min_at != NO_POINT;
    if (metric_is_loss(tag))
        return true;
    const bool is_gradient = is_of_gradient(tag);
    if (!was_ever_finite && !is_gradient)
        return false; /* there has been nothing to measure, as before the first episode */
    const uint64_t usual = !is_gradient ? 0 : was_ever_finite ? SKIPPED_STEPS : SKIPPED_FIRST_STEPS;
    for (size_t i = 0; i < series_line_count(s); i++)
        if (count_at_end(series_line(s, i), is_nonfinite) > usual)
            return true;
    return false;
}

bool series_nan_ends_training(const struct series *s)
{
    const struct bytes tag = name_bytes(s->tag);
    return s->kind == KIND_SCALAR && (metric_is_loss(tag) || is_of_gradient(tag)) && series_nan_is_fatal(s);
}

const struct series *run_first_fatal_nan(const struct run *run)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    const struct series *earliest = NULL;
    int64_t earliest_step = 0;
    for (size_t i = 0; i < scalars.len; i++) {
        const struct series *const s = scalars.at[i];
        if (!series_nan_is_fatal(s))
            continue;
        const int64_t step = series_point(s, series_nan_verdict(s).first_at).step;
        if (!earliest || step < earliest_step) {
            earliest = s;
            earliest_step = step;
        }
    }
    return earliest;
}
