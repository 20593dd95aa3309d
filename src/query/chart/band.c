#include "query/chart/band.h"
#include "query/runs/run_table.h"

struct column {
    struct moments means;
    struct range extremes;
};

static void add(struct column *c, double mean, double lo, double hi)
{
    moments_add(&c->means, mean);
    range_include(&c->extremes, lo, hi);
}

/* The columns strictly between two strokes. */
static void add_between(struct column *columns, const struct stroke *from, const struct stroke *to)
{
    for (int x = from->column + 1; x < to->column; x++) {
        const double share = (x + 0.5 - from->last_x) / (to->first_x - from->last_x);
        const double value = from->last * (1 - share) + to->first * share;
        add(&columns[x], value, value, value);
    }
}

static void add_member(struct column *columns, int width, const strokes *line)
{
    VEC_EACH (i, line) {
        const struct stroke *const s = &line->at[i];
        if (s->joined)
            add_between(columns, s - 1, s);
        if (s->column >= 0 && s->column < width)
            add(&columns[s->column], CLAMP(s->sum / s->count, s->lo, s->hi), s->lo, s->hi);
    }
}

static struct range band_of(const struct column *c, const struct plot_settings *settings)
{
    if (settings->band == BAND_RANGE)
        return c->extremes;
    const double deviation = c->means.count > 1 && settings->band == BAND_DEVIATION ? moments_deviation(&c->means) : 0;
    const struct range band = {c->means.mean - deviation, c->means.mean + deviation};
    if (!isfinite(band.lo) || !isfinite(band.hi))
        return c->extremes;
    return (struct range){settings->log_y ? fmax(band.lo, c->means.min) : band.lo, band.hi};
}

void band_build(struct trace *out, const struct curve *members, size_t count, const struct plot *plot)
{
    const size_t width = (size_t)plot->columns;
    struct column *const columns = xcalloc(width, sizeof *columns);
    out->raw.len = out->smoothed.len = out->off_scale.len = 0;
    for (size_t x = 0; x < width; x++) {
        columns[x].extremes = EMPTY_RANGE;
        VEC_PUSH(&out->off_scale, 0);
    }
    for (const struct curve *c = members; c < members + count; c++) {
        if (!c->trace)
            continue;
        add_member(columns, plot->columns, curve_line(c));
        VEC_EACH (x, &out->off_scale)
            out->off_scale.at[x] |= c->trace->off_scale.at[x];
    }
    for (size_t x = 0; x < width; x++) {
        const double mean = columns[x].means.mean;
        if (!columns[x].means.count || !isfinite(mean))
            continue;
        const struct range band = band_of(&columns[x], &plot->settings);
        const bool joined = out->smoothed.len && VEC_LAST(&out->smoothed).column + 1 == (int)x;
        struct stroke s = {mean, mean, mean, mean, mean, (double)x + 0.5, (double)x + 0.5, 1, (int16_t)x, joined};
        VEC_PUSH(&out->smoothed, s);
        s.lo = band.lo;
        s.hi = band.hi;
        VEC_PUSH(&out->raw, s);
    }
    trace_measure(out, plot->columns);
    free(columns);
}

static double value_at(const struct curve *c, double x)
{
    uint64_t before;
    uint64_t after;
    if (!x_axis_seek(c->x_axis, c->points, x, SEEK_AT_OR_BEFORE, &before) ||
        !x_axis_seek(c->x_axis, c->points, x, SEEK_AT_OR_AFTER, &after))
        return NAN;
    const double from = number_real(chain_point(c->points, before).value);
    if (before == after)
        return from;
    const double share = (x - curve_x(c, before)) / (curve_x(c, after) - curve_x(c, before));
    return from * (1 - share) + number_real(chain_point(c->points, after).value) * share;
}

struct moments band_at(const struct curve *members, size_t count, double x)
{
    struct moments m = {0};
    const struct series *furthest = NULL;
    for (const struct curve *c = members; c < members + count; c++)
        furthest = series_further(furthest, c->series);
    for (const struct curve *c = members; c < members + count; c++)
        if (!isnan(x) || (furthest && !series_falls_short(c->series, furthest)))
            moments_add(&m, isnan(x) ? number_real(series_last_value(c->series)) : value_at(c, x));
    return m;
}
