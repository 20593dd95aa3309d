#include "query/chart/scale.h"

#include "base/alloc.h"

#include <float.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

double scale_value(const struct scale *s, double position)
{
    if (s->log)
        return CLAMP(exp(log(s->lo) + position * (log(s->hi) - log(s->lo))), DBL_MIN, DBL_MAX);
    return CLAMP(2 * (s->lo / 2 + position * (s->hi / 2 - s->lo / 2)), -DBL_MAX, DBL_MAX);
}

struct scale scale_around(double lo, double hi, bool log, double margin)
{
    if (!(lo <= hi) || !isfinite(lo) || !isfinite(hi) || (log && lo <= 0))
        return log ? (struct scale){0.1, 10, true} : (struct scale){0, 1, false};
    /* A logarithm spends up to ten bits on the exponent, so a log scale resolves close values less finely. */
    const double resolution = (log ? 4096 : 4) * DBL_EPSILON;
    if (hi - lo <= fmax(fabs(lo), fabs(hi)) * resolution || hi - lo < DBL_MIN * 16) {
        const double half = fabs(lo) < DBL_MIN * 1e6 ? 1 : fabs(lo) / 2;
        return (struct scale){fmax(lo - half, log ? fmin(lo, DBL_MIN) : -DBL_MAX), fmin(hi + half, DBL_MAX), log};
    }
    const struct scale tight = {lo, hi, log};
    if (margin == 0)
        return tight;
    const double below = scale_value(&tight, -margin);
    /* A loss that never goes below zero gets no axis below zero. */
    return (struct scale){fmin(lo, lo >= 0 ? fmax(below, 0) : below), fmax(hi, scale_value(&tight, 1 + margin)), log};
}

double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double leading = least / power * (1 - 1e-9);
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static double round_time_step(double least)
{
    static const int steps[] = {1,      2,          5,          10,          15,          30,
                                MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE,
                                HOUR,   2 * HOUR,   3 * HOUR,   6 * HOUR,    12 * HOUR,   DAY};
    for (size_t i = 0; least > 0.5 && i < COUNT_OF(steps); i++)
        if (steps[i] >= least)
            return steps[i];
    return least < 1 ? round_step(least) : round_step(least / DAY) * DAY;
}

/* What the labels of one axis share. */
struct tick_format {
    enum tick_style style;
    double step, largest; /* on a log axis, the least tick and the greatest */
    bool by_decades;
};

static int decimals_for(double step)
{
    int decimals = (int)fmax(-floor(log10(step) + 1e-9), 0);
    const double scaled = step * pow(10, decimals);
    return decimals + (fabs(scaled - round(scaled)) > 1e-6); /* for 2.5 */
}

static struct label with_exponent(double value, double power, int decimals)
{
    return label_printf("%.*fe%.0f", decimals, value / pow(10, power), power);
}

static struct label number_label(double value, struct tick_format f)
{
    const bool whole = f.style == TICKS_WHOLE;
    const double power = floor(log10(f.by_decades ? value : f.largest) + 1e-9);
    const double thousands = floor(power / 3);
    const double unit = pow(1000, thousands);
    const double step = f.by_decades ? value : f.step;
    if (value == 0)
        return label_printf("0");
    if (f.largest >= 1e15 || (f.by_decades ? f.step < 0.9e-4 : f.largest < 1e-3))
        return with_exponent(value, power, MIN(decimals_for(step / pow(10, power)), 16));
    if (f.largest >= (whole ? 1e4 : 1e5) && step >= unit / 1000 && step >= (f.by_decades ? 1000 : 500))
        return label_printf("%.*f%c", decimals_for(step / unit), value / unit, " kMGT"[(int)thousands]);
    return label_printf("%.*f", MIN(decimals_for(step), 20), value);
}

static struct label clock_label(double value, double step, double span)
{
    if (step < 1) {
        struct label l = human_time(value + step / 100, "%M:%S");
        const size_t len = strlen(l.text);
        snprintf(l.text + len, sizeof l.text - len, ".%03.0f", floor(fmod(fabs(value) + step / 100, 1) * 1000));
        return l;
    }
    if (step < MINUTE)
        return human_time(value, "%H:%M:%S");
    if (step >= DAY)
        return span > 200.0 * DAY ? human_time(value, "%Y-%m-%d") : human_time(value + HOUR, "%b %d");
    return span > DAY / 2.0 ? human_time(value, "%a %H:%M") : human_time(value, "%H:%M");
}

static struct label tick_label(const struct scale *s, struct tick_format f, double value)
{
    const enum tick_style style = f.style;
    const double step = f.by_decades ? value : f.step;
    if (style == TICKS_CLOCK)
        return clock_label(value, step, s->hi - s->lo);
    if (style != TICKS_DURATION || value == 0)
        return number_label(value, f);
    /* Two units must be enough to show the step. */
    if (value >= MINUTE && step >= (value < HOUR ? 1 : value < DAY ? MINUTE : HOUR) && !s->log)
        return human_duration(value);
    struct label l = number_label(value, f);
    const size_t len = strlen(l.text);
    snprintf(l.text + len, sizeof l.text - len, "s");
    return l;
}

static void add_tick(const struct scale *s, struct tick_format f, double value, struct ticks *out)
{
    const double position = scale_position(s, value);
    if (out->count == MOST_TICKS || !(position >= -1e-9 && position <= 1 + 1e-9) ||
        (out->count && value <= out->at[out->count - 1]) || (f.style == TICKS_WHOLE && value != floor(value)))
        return;
    out->at[out->count] = value;
    out->labels[out->count] = tick_label(s, f, value);
    out->width = MAX(out->width, (int)strlen(out->labels[out->count].text));
    out->count++;
}

static double zone_offset(double unix_time)
{
    struct tm local;
    return fabs(unix_time) < 2e11 && localtime_r(&(time_t){(time_t)unix_time}, &local) ? (double)local.tm_gmtoff : 0;
}

static void linear_ticks(const struct scale *s, enum tick_style style, int most, struct ticks *out)
{
    const double finest = fmax(fmax(fabs(s->lo), fabs(s->hi)) * 8 * DBL_EPSILON, DBL_MIN); /* that labels can show */
    const double least = fmax(s->hi / most - s->lo / most, finest);
    double step = style == TICKS_DURATION || style == TICKS_CLOCK ? round_time_step(least) : round_step(least);
    step = style == TICKS_WHOLE ? fmax(step, 1) : fmin(step, 1e308);
    step = s->tick_step > 0 ? s->tick_step : step;
    const double shift = style == TICKS_CLOCK ? zone_offset(s->lo) : 0;
    const double first = floor((s->lo + shift) / step);
    const double largest = fmax(floor(fmax(fabs(s->lo), fabs(s->hi)) / step + 1e-9), 1) * step;
    for (int i = 0; i <= MOST_TICKS; i++)
        add_tick(s, (struct tick_format){style, step, largest}, (first + i) * step - shift + 0.0, out);
}

static void log_ticks(const struct scale *s, enum tick_style style, int most, struct ticks *out)
{
    const double decades = log10(s->hi) - log10(s->lo);
    const int stride = (int)ceil(decades / most);
    const int per_decade = decades * 3 <= most ? 3 : decades * 2 <= most ? 2 : 1;
    static const double leading[][3] = {{1}, {1, 3}, {1, 2, 5}};
    for (int power = (int)floor(log10(s->lo) / stride) * stride; power <= log10(s->hi) + 1e-9; power += stride)
        for (int i = 0; i < per_decade; i++)
            add_tick(s, (struct tick_format){style, s->lo, s->hi, true}, leading[per_decade - 1][i] * pow(10, power),
                     out);
}

void scale_ticks(const struct scale *s, enum tick_style style, int most, struct ticks *out)
{
    out->count = out->width = 0;
    most = CLAMP(most, 1, MOST_TICKS - 2);
    if (s->log && s->hi / s->lo >= 8)
        log_ticks(s, style, most, out);
    else
        linear_ticks(s, style, most, out);
}

struct scale scale_fit_rows(struct scale s, int rows, int dots)
{
    enum { FEWEST_ROWS = 4, TALL = 12, FINEST_DIGITS = 9, FIRST_ODD = 6 };
    static const double leading[] = {1, 2, 5, 10, 20, 50, 2.5, 3, 4, 25, 30, 40};
    const double span = s.hi - s.lo;
    const double height = (rows * dots - 1.0) / dots;
    if (s.log || rows < FEWEST_ROWS || !(span > fmax(fabs(s.lo), fabs(s.hi)) * pow(10, -FINEST_DIGITS)) ||
        !(span > 1e-100 && span < 1e100))
        return s;
    const double least_apart = fmax(rows < TALL ? 2 : 3, ceil((double)rows / (MOST_TICKS - 2)));
    const double power = pow(10, floor(log10(span / height * least_apart)));
    struct scale best = s;
    double best_cost = INFINITY;
    for (size_t i = 0; i < COUNT_OF(leading); i++) {
        const double step = leading[i] * power;
        const double apart = floor(step / span * height);
        const double wider = step / apart * height;
        /* Sparse ticks and an odd step cost something too. */
        const double cost = wider / span + apart / rows + (i < FIRST_ODD ? 0 : 0.05);
        const double tick_below = floor(s.lo / step) * step;
        const double lo = s.lo - tick_below <= wider - span ? fmin(tick_below, s.lo) : s.lo - (wider - span) / 2;
        if (apart >= least_apart && floor((lo + wider) / step) > ceil(lo / step) && cost < best_cost) {
            best = (struct scale){lo, fmax(lo + wider, s.hi), false, step};
            best_cost = cost;
        }
    }
    return best;
}
