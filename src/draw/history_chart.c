#include "draw/history_chart.h"

#include "draw/axes.h"
#include "draw/dots.h"
#include "draw/pen.h"
#include "draw/pixels.h"
#include "draw/vector/brush.h"

/* From the outermost band to the median. */
static const struct pixel band_pixels[MEDIAN + 1] = {{24, 0}, {31, 60}, {38, 120}, {117, 180}, {208, 255}};

/* The slices that a column covers. If it covers none, it lies between `first - 1` and `first`. */
struct column {
    size_t first, end;
    double x;
};

static double slice_start(const struct history_chart *c, size_t index)
{
    const struct histogram_history *const history = c->history;
    return c->by_entry ? (double)(c->first_entry + (index << history->folds) + 1)
                       : (double)history->slices.at[index].first_step;
}

static double slice_finish(const struct history_chart *c, size_t index)
{
    const struct histogram_history *const history = c->history;
    return c->by_entry ? (double)(c->first_entry + MIN((index + 1) << history->folds, history->count))
                       : (double)history->slices.at[index].last_step;
}

static double slice_middle(const struct history_chart *c, size_t index)
{
    return (slice_start(c, index) + slice_finish(c, index)) / 2;
}

/* The column that x falls in, when the chart is divided into `columns`. */
static double column_of(const struct history_chart *c, int columns, double x)
{
    return floor(axes_dot_x(c->inside, &c->x, x) * columns / (c->inside.width * DOTS_ACROSS));
}

static struct envelope shown_envelope(const struct history_chart *c)
{
    struct envelope all = {0};
    VEC_EACH (i, &c->history->slices)
        if (slice_finish(c, i) >= c->from && slice_start(c, i) <= c->to)
            envelope_join(&all, &c->history->slices.at[i].envelope);
    return all;
}

static struct scale value_scale(const struct history_chart *c, const struct envelope *all)
{
    const double *const p = all->percentiles;
    if (!all->count)
        return scale_around(NAN, NAN, false, 0);
    const double margin = c->clipped ? (p[HIGHEST - 1] - p[1]) / 4 : (double)INFINITY;
    return scale_around(fmax(p[0], p[1] - margin), fmin(p[HIGHEST], p[HIGHEST - 1] + margin), false, 0);
}

/* Each column is scaled to its own peak, so that a step whose values are all alike does not dim the others. */
static void paint_heat(const struct history_chart *c, const struct pixels *p, int x, struct column column,
                       const struct scale *y)
{
    enum { LOG_DECADES = 4 };
    if (column.first == column.end) {
        column.first -= column.x - slice_middle(c, column.first - 1) < slice_middle(c, column.first) - column.x;
        column.end = column.first + 1;
    }
    /* A constant falls exactly between two rows. This puts it in the lower one, which has its label. */
    const double top = y->hi + (y->hi - y->lo) * 1e-9;
    const struct bins bins = {y->lo, top, xcalloc((size_t)p->height, sizeof(double)), (size_t)p->height};
    for (size_t i = column.first; i < column.end; i++)
        slice_rebin(&c->history->slices.at[i], &bins);
    const double peak = bins_peak(&bins);
    for (int row = 0; row < p->height; row++) {
        const double share = bins.counts[row] / peak;
        if (share > 0)
            pixels_set(p, x, p->height - 1 - row, heat_pixel(c->log_heat ? 1 + log10(share) / LOG_DECADES : share));
    }
    free(bins.counts);
}

static struct envelope column_envelope(const struct history_chart *c, struct column column)
{
    const struct slice *const slices = c->history->slices.at;
    struct envelope e = {0};
    for (size_t i = column.first; i < column.end; i++)
        envelope_join(&e, &slices[i].envelope);
    if (column.first < column.end)
        return e;
    const struct envelope *const before = &slices[column.first - 1].envelope;
    const struct envelope *const after = &slices[column.first].envelope;
    const double start = slice_middle(c, column.first - 1);
    const double share = (column.x - start) / (slice_middle(c, column.first) - start);
    if (!before->count || !after->count)
        return share < 0.5 ? *before : *after;
    e.count = 1;
    for (size_t i = 0; i < PERCENTILES; i++)
        e.percentiles[i] = before->percentiles[i] * (1 - share) + after->percentiles[i] * share;
    return e;
}

/* A value that is off the scale gives -1 or the height. */
static int row_of(const struct pixels *p, const struct scale *y, double value)
{
    const double down = 1 - scale_position(y, value);
    return !(down >= 0) ? -1 : down > 1 ? p->height : MIN((int)(down * p->height), p->height - 1);
}

static double pixel_y(const struct drawing *d, const struct scale *y, double value)
{
    return CLAMP(1 - scale_position(y, value), -1.0, 2.0) * (d->height - 1) + 0.5;
}

/* There is an envelope for each column. */
static void paint_bands(const struct pixels *p, const struct envelope *envelopes, const struct scale *y)
{
    struct drawing *const d = p->drawing;
    for (size_t band = 0; band <= MEDIAN; band++) {
        if (d)
            drawing_start(d, SHAPE_RIBBON,
                          brush_of(d, band_pixels[band].colour, 1, band == MEDIAN ? USUAL_LINE : THIN_LINE));
        for (int x = 0; x < p->width; x++) {
            const double top = envelopes[x].percentiles[HIGHEST - band];
            const double bottom = envelopes[x].percentiles[band];
            if (d && envelopes[x].count)
                drawing_add(d, (x + 0.5) * d->width / p->width, pixel_y(d, y, top), pixel_y(d, y, bottom));
            else if (d)
                drawing_break_line(d);
            for (int row = row_of(p, y, top); !d && envelopes[x].count && row <= row_of(p, y, bottom); row++)
                pixels_set(p, x, row, band_pixels[band]);
        }
    }
}

/* A slice fills at least half of its bins, so more rows than that would show nothing more. */
static int heat_rows(const struct history_chart *c, int most)
{
    return MIN(most, MAX(SLICE_BINS / 2, c->inside.height * PIXELS_DOWN));
}

static void paint_columns(const struct history_chart *c, const struct scale *y)
{
    const size_t count = c->history->slices.len;
    struct pixel_grid grid = pixel_grid_for(c->inside);
    grid.height = !grid.real ? grid.height : c->bands ? 1 : heat_rows(c, grid.height);
    struct envelope *const envelopes = xcalloc((size_t)grid.width, sizeof *envelopes);
    const struct pixels pixels = pixels_start_on(c->inside, grid);
    struct column column = {0};
    while (column.end < count && column_of(c, grid.width, slice_middle(c, column.end)) < 0)
        column.end++;
    for (int x = 0; x < pixels.width; x++) {
        column.first = column.end;
        column.x = scale_value(&c->x, ((double)DOTS_ACROSS * x * c->inside.width / grid.width + 0.5) /
                                          (DOTS_ACROSS * c->inside.width - 1));
        while (column.end < count && column_of(c, grid.width, slice_middle(c, column.end)) <= x)
            column.end++;
        if (!count ||
            (column.first == count && c->from < c->to && x > column_of(c, grid.width, slice_finish(c, count - 1))))
            break;
        /* Columns beyond the middle of the first or last slice show that slice alone. */
        const struct column covered = {MIN(column.first, count - 1), MAX(column.end, 1), column.x};
        if (c->bands)
            envelopes[x] = column_envelope(c, covered);
        else
            paint_heat(c, &pixels, x, covered, y);
    }
    if (c->bands)
        paint_bands(&pixels, envelopes, y);
    free(envelopes);
    pixels_finish(&pixels, RAMP_SHADES);
}

void history_chart_draw(struct area a, struct history_chart *c)
{
    const struct envelope all = shown_envelope(c);
    const struct scale y = value_scale(c, &all);
    const int gutter = axes_gutter(&y, a.height);
    c->x = scale_around(c->from, c->to, false, 0);
    c->inside = axes_inside(a, gutter);
    if (!c->inside.width || !c->inside.height)
        return;
    axes_draw(a, gutter, &c->x, TICKS_WHOLE, &y);
    paint_columns(c, &y);
    if (!all.count)
        draw_message(c->inside, PLAIN, "No finite values to draw.");
    const struct area axis = area_part(a, gutter, c->inside.height, c->inside.width, 1);
    VEC_EACH (i, &c->history->slices) {
        const double column = column_of(c, axis.width, slice_middle(c, i));
        if (c->history->slices.at[i].flawed && column >= 0 && column < axis.width)
            area_text(c->inside, (int)column, 0, BAD, bytes_of("✕"));
    }
    area_text(axis, (int)CLAMP(column_of(c, axis.width, c->cursor), -1, axis.width), 0, ACCENT, bytes_of("▲"));
}

static void write_swatch(struct area *row, struct pixel pixel)
{
    const struct pixels swatch = pixels_start(area_take_left(row, 1));
    for (int y = 0; y < PIXELS_DOWN; y++)
        pixels_set(&swatch, 0, y, pixel);
    pixels_finish(&swatch, RAMP_SHADES);
}

void history_chart_key(struct area *row, bool bands)
{
    enum { BANDS_WIDTH = 38, HEAT_WIDTH = 19, SWATCHES = 8 };
    static const char *const labels[MEDIAN + 1] = {" all  ", " 87%  ", " 68%  ", " 38%  ", " median "};
    const int width = bands ? BANDS_WIDTH : HEAT_WIDTH;
    struct area key = area_take_right(row, row->width >= width ? width : 0);
    pen_puts(&key, FAINT, bands ? " " : " few ");
    for (size_t i = 0; bands && i <= MEDIAN; i++) {
        write_swatch(&key, band_pixels[i]);
        pen_puts(&key, FAINT, labels[i]);
    }
    for (int i = 0; !bands && i < SWATCHES; i++)
        write_swatch(&key, heat_pixel((double)i / (SWATCHES - 1)));
    pen_puts(&key, FAINT, bands ? "" : " many ");
}
