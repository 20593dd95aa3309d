#include "ui/term/sixel.h"

#include "ui/term/palette.h"

enum { BAND_ROWS = 6, SHORTEST_REPEAT = 4 };

static void put_number(struct buffer *out, char prefix, int number)
{
    char digits[12];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    digits[--start] = prefix;
    buffer_add(out, bytes_at(digits + start, sizeof digits - start));
}

static int percent(uint8_t level)
{
    return (level * 100 + UINT8_MAX / 2) / UINT8_MAX;
}

/* Writes one colour's columns of a band, and clears them for the next band. */
static void put_columns(struct buffer *out, uint8_t *columns, int end)
{
    for (int x = 0, run = 1; x < end; x += run) {
        for (run = 1; x + run < end && columns[x + run] == columns[x];)
            run++;
        if (run >= SHORTEST_REPEAT)
            put_number(out, '!', run);
        const size_t written = run >= SHORTEST_REPEAT ? 1 : (size_t)run;
        memset(buffer_extend(out, written), '?' + columns[x], written);
    }
    memset(columns, 0, (size_t)end);
}

void sixel_write(struct buffer *out, const struct raster *r, struct rgb background, int registers)
{
    struct palette palette;
    palette_choose(&palette, r, background, registers);
    buffer_printf(out, "\033P0;1;0q\"1;1;%d;%d", r->width, r->height);
    for (int i = 0; i < palette.count; i++) {
        const struct rgb c = palette.colours[i];
        buffer_printf(out, "#%d;2;%d;%d;%d", i, percent(c.red), percent(c.green), percent(c.blue));
    }
    const size_t width = (size_t)r->width;
    uint8_t *const columns = xcalloc((size_t)palette.count, width); /* for each colour, six rows as bits */
    for (int top = 0; top < r->height; top += BAND_ROWS) {
        int ends[MOST_COLOURS] = {0};
        for (int y = top; y < MIN(top + BAND_ROWS, r->height); y++) {
            for (size_t x = 0; x < width; x++) {
                const uint8_t colour = palette.indices[(size_t)y * width + x];
                if (colour == NO_COLOUR)
                    continue;
                columns[colour * width + x] |= (uint8_t)(1U << (y - top));
                ends[colour] = MAX(ends[colour], (int)x + 1);
            }
        }
        buffer_repeat(out, "-", top > 0);
        for (int colour = 0, written = 0; colour < palette.count; colour++) {
            if (!ends[colour])
                continue;
            buffer_repeat(out, "$", written++ > 0);
            put_number(out, '#', colour);
            put_columns(out, &columns[(size_t)colour * width], ends[colour]);
        }
    }
    buffer_puts(out, "\033\\");
    free(columns);
    free(palette.indices);
}
