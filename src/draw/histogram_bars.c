#include "draw/histogram_bars.h"

#include "draw/axes.h"
#include "text/blocks.h"

/* Counts below this are rounding error, left in a bin that only borders a bucket. */
#define TRACE 1e-6

static void draw_bar(struct area inside, int x, double share, struct style style)
{
    /* A bin that is not empty is always visible, however small its count. */
    int left = (int)fmax(round(fmin(share, 1) * inside.height * EIGHTHS), 1);
    /* A background closes the gaps that fonts leave between full blocks. */
    const struct style full = {style.fg, inside.canvas->colours >= 256 ? style.fg : 0, 0};
    for (int y = inside.height - 1; left > 0; y--, left -= EIGHTHS)
        area_text(inside, x, y, left >= EIGHTHS ? full : style, bytes_of(lower_block(MIN(left, EIGHTHS))));
}

void histogram_bars_draw(struct area a, const struct bins *bins, bool log_counts, struct style style)
{
    const double peak = bins_peak(bins);
    const double trace = TRACE * fmin(peak, 1);
    const struct scale x = {bins->lo, bins->hi, false};
    const struct scale y = scale_around(log_counts ? fmin(peak, 1) / 2 : 0, peak, log_counts, 0);
    const int gutter = axes_gutter(&y, a.height);
    const struct area inside = axes_inside(a, gutter);
    const size_t width = (size_t)inside.width;
    axes_draw(a, gutter, &x, TICKS_REAL, &y);
    for (size_t column = 0; column < width; column++) {
        const size_t first = column * bins->len / width;
        const size_t end = MAX((column + 1) * bins->len / width, first + 1);
        const double count = bins_peak(&(struct bins){.counts = bins->counts + first, .len = end - first});
        if (count > trace)
            draw_bar(inside, (int)column, scale_position(&y, count), style);
    }
}
