#include "draw/dots.h"

#include <math.h>

struct dot_cell {
    uint8_t rows[DOTS_ACROSS]; /* for each column, its dots from the top as bits */
    uint8_t layer;
    struct style style;
};

struct dots dots_start(struct area a)
{
    return (struct dots){a, a.width * DOTS_ACROSS, a.height * DOTS_DOWN,
                         xcalloc((size_t)a.width * (size_t)a.height, sizeof(struct dot_cell))};
}

static inline void fill(const struct dots *d, unsigned x, unsigned top, unsigned bottom, struct ink ink)
{
    const unsigned shade = ink.layer == LAYER_BAND ? 1U << 2 * (x % 2) : 0xFU; /* a band is lightly shaded */
    const size_t width = (size_t)d->area.width;
    struct dot_cell *cell = &d->cells[top / DOTS_DOWN * width + x / DOTS_ACROSS];
    unsigned bits = shade & 0xFU << top % DOTS_DOWN;
    for (unsigned rows = bottom / DOTS_DOWN - top / DOTS_DOWN;; cell += width, bits = shade) {
        bits &= rows ? 0xFU : 0xFU >> (DOTS_DOWN - 1 - bottom % DOTS_DOWN);
        if (cell->layer <= ink.layer) {
            if (cell->layer < ink.layer)
                *cell = (struct dot_cell){.layer = (uint8_t)ink.layer};
            cell->rows[x % DOTS_ACROSS] |= (uint8_t)bits;
            cell->style = ink.style;
        }
        if (!rows--)
            break;
    }
}

void dots_column(struct dots *d, int x, double y0, double y1, const struct ink *ink)
{
    const double high = MIN(y0, y1);
    const double low = MAX(y0, y1);
    if (x >= 0 && x < d->width && d->height && low >= 0 && high < d->height && !(ink->dashes >> x % 8 & 1))
        fill(d, (unsigned)x, (unsigned)MAX(high, 0.0), (unsigned)MIN(low, d->height - 1.0), *ink);
}

void dots_spans(struct dots *d, const struct dot_span *spans, const struct ink *ink)
{
    const struct dots picture = *d;
    const struct ink copy = *ink;
    for (unsigned x = 0; x < (unsigned)picture.width; x++)
        if (spans[x].top <= spans[x].bottom && !(copy.dashes >> x % 8 & 1))
            fill(&picture, x, (unsigned)spans[x].top, (unsigned)spans[x].bottom, copy);
}

void dots_line(struct dots *d, double x0, double y0, double x1, double y1, const struct ink *ink)
{
    if (x1 < 0 || x0 >= d->width)
        return;
    const int first = (int)MAX(x0, 0.0);
    const int last = (int)MIN(x1, d->width - 1.0);
    if (x1 - x0 < 1e-9) {
        dots_column(d, first, y0, y1, ink);
        return;
    }
    const double slope = (y1 - y0) / (x1 - x0);
    for (int x = first; x <= last; x++) {
        const double enter = y0 + slope * (MAX((double)x, x0) - x0);
        const double leave = y0 + slope * (MIN(x + 1.0, x1) - x0);
        /* Each dot row belongs to the column that crosses its middle, which keeps a line one dot thick. */
        const double from = x == first ? enter : enter + copysign(0.5, slope);
        const double to = x == last ? leave : leave - copysign(0.5, slope);
        if ((to - from) * slope > 0)
            dots_column(d, x, from, to, ink);
        else
            dots_column(d, x, (enter + leave) / 2, (enter + leave) / 2, ink);
    }
}

struct bytes dots_bytes(const struct dots *d)
{
    return bytes_at(d->cells, (size_t)d->area.width * (size_t)d->area.height * sizeof *d->cells);
}

void dots_restore(struct dots *d, struct bytes saved)
{
    memcpy(d->cells, saved.data, MIN(saved.len, dots_bytes(d).len));
}

static uint32_t braille(const struct dot_cell *cell)
{
    const uint32_t left = cell->rows[0];
    const uint32_t right = cell->rows[1];
    return 0x2800 | (left & 7) | (right & 7) << 3 | (left & 8) << 3 | (right & 8) << 4;
}

static uint32_t closest_character(const struct dot_cell *cell)
{
    const unsigned left = cell->rows[0];
    const unsigned right = cell->rows[1];
    const unsigned rows = left | right;
    const bool tall = __builtin_popcount(rows) >= 3;
    if (cell->layer < LAYER_LINE)
        return tall || cell->layer == LAYER_BAND ? ':' : rows < 4 ? '\'' : '.';
    if (tall)
        return !left || !right || (left & right & 6) == 6 ? '|' : left < right ? '\\' : '/';
    return rows == 1 ? '"' : rows == 8 ? '_' : rows == 12 ? '.' : rows == 3 ? '\'' : '-';
}

void dots_finish(struct dots *d)
{
    for (int y = 0; y < d->area.height; y++) {
        for (int x = 0; x < d->area.width; x++) {
            const struct dot_cell *const cell = &d->cells[(size_t)y * (size_t)d->area.width + (size_t)x];
            if (cell->rows[0] || cell->rows[1])
                area_set(d->area, x, y, text_is_ascii() ? closest_character(cell) : braille(cell), cell->style);
        }
    }
    free(d->cells);
}
