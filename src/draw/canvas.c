#include "draw/canvas.h"

#include "draw/theme.h"
#include "draw/vector/drawing.h"

static void drop_insets(struct canvas *c)
{
    VEC_EACH (i, &c->insets) {
        drawing_free(c->insets.at[i].drawing);
        free(c->insets.at[i].drawing);
    }
    VEC_FREE(&c->insets);
}

void canvas_reset(struct canvas *c, int width, int height)
{
    drop_insets(c);
    c->width = MAX(width, 0);
    c->height = MAX(height, 0);
    const size_t count = (size_t)c->width * (size_t)c->height;
    c->cells = xrealloc(c->cells, count, sizeof *c->cells);
    for (size_t i = 0; i < count; i++)
        c->cells[i] = (struct cell){.glyph = ' '};
}

void canvas_free(struct canvas *c)
{
    drop_insets(c);
    free(c->cells);
    *c = (struct canvas){0};
}

static void put_style(const struct canvas *c, struct style style, struct buffer *out)
{
    buffer_printf(out, "\033[0%s%s", style.attributes & BOLD ? ";1" : "", style.attributes & DIM ? ";2" : "");
    if (style.fg && c->colours >= 256)
        buffer_printf(out, ";38;5;%d", style.fg);
    else if (style.fg)
        buffer_printf(out, ";3%d", colour_of_eight(style.fg));
    buffer_putc(out, 'm');
}

void canvas_row_text(const struct canvas *c, int y, struct buffer *out)
{
    const struct cell *const row = &c->cells[(size_t)y * (size_t)c->width];
    int end = c->width;
    while (end > 0 && row[end - 1].glyph == ' ')
        end--;
    struct style current = PLAIN;
    for (int x = 0; x < end; x++) {
        if (c->colours && row[x].glyph != ' ' && memcmp(&row[x].style, &current, sizeof current) != 0) {
            current = row[x].style;
            put_style(c, current, out);
        }
        if (row[x].glyph)
            text_put(out, row[x].glyph);
        if (row[x].mark)
            text_put(out, row[x].mark);
    }
    if (current.fg || current.attributes)
        put_style(c, PLAIN, out);
}

struct area canvas_area(struct canvas *c)
{
    return (struct area){c, 0, 0, c->width, c->height};
}

struct area area_part(struct area a, int x, int y, int width, int height)
{
    x = CLAMP(x, 0, a.width);
    y = CLAMP(y, 0, a.height);
    return (struct area){a.canvas, a.x + x, a.y + y, CLAMP(width, 0, a.width - x), CLAMP(height, 0, a.height - y)};
}

struct area area_row(struct area a, int y)
{
    return area_part(a, 0, y, a.width, y >= 0);
}

struct area area_take_top(struct area *a, int height)
{
    const struct area taken = area_part(*a, 0, 0, a->width, height);
    *a = area_part(*a, 0, taken.height, a->width, a->height);
    return taken;
}

struct area area_take_bottom(struct area *a, int height)
{
    struct area bottom = *a;
    *a = area_take_top(&bottom, a->height - height);
    return bottom;
}

struct area area_take_left(struct area *a, int width)
{
    const struct area taken = area_part(*a, 0, 0, width, a->height);
    *a = area_part(*a, taken.width, 0, a->width, a->height);
    return taken;
}

struct area area_take_right(struct area *a, int width)
{
    struct area right = *a;
    *a = area_take_left(&right, a->width - width);
    return right;
}

bool area_contains(struct area a, int canvas_x, int canvas_y)
{
    return area_cell(a, canvas_x - a.x, canvas_y - a.y) != NULL;
}

bool area_has_pixels(struct area a)
{
    return a.width > 0 && a.height > 0 && a.canvas->insets.len < a.canvas->pixels.most_insets;
}

struct drawing *area_drawing(struct area a)
{
    enum { USUAL_CELL_HEIGHT = 18 };
    if (!area_has_pixels(a))
        return NULL;
    const struct pixel_support *const p = &a.canvas->pixels;
    struct drawing *const d = xmalloc(sizeof *d);
    *d = (struct drawing){a.width * p->cell_width, a.height * p->cell_height,
                          MAX((double)p->cell_height / USUAL_CELL_HEIGHT, 1.0)};
    VEC_PUSH(&a.canvas->insets, (struct inset){a.x, a.y, a.width, a.height, d});
    for (int y = 0; y < a.height; y++) {
        for (int x = 0; x < a.width; x++) {
            area_set(a, x, y, ' ', PLAIN);
            area_cell(a, x, y)->inset = (uint8_t)a.canvas->insets.len;
        }
    }
    return d;
}

struct cell *area_cell(struct area a, int x, int y)
{
    if (x < 0 || y < 0 || x >= a.width || y >= a.height)
        return NULL;
    return &a.canvas->cells[(size_t)(a.y + y) * (size_t)a.canvas->width + (size_t)(a.x + x)];
}

void area_set(struct area a, int x, int y, uint32_t glyph, struct style style)
{
    struct cell *const cell = area_cell(a, x, y);
    if (!cell)
        return;
    /* Painting over half of a wide glyph takes away the other half. */
    if (cell->glyph == 0 && a.x + x > 0)
        cell[-1].glyph = ' ';
    if (a.x + x + 1 < a.canvas->width && cell[1].glyph == 0)
        cell[1].glyph = ' ';
    *cell = (struct cell){.glyph = glyph, .style = style};
}

static int put_glyph(struct area a, int x, int y, uint32_t glyph, struct style style)
{
    const int width = glyph_width(glyph);
    if (width == 0) {
        struct cell *const base = area_cell(a, x - 1, y);
        if (base && base->glyph)
            base->mark = glyph;
    } else if (width == 1) {
        area_set(a, x, y, glyph, style);
    } else if (area_cell(a, x, y) && area_cell(a, x + 1, y)) {
        area_set(a, x + 1, y, ' ', style);
        area_set(a, x, y, glyph, style);
        area_cell(a, x + 1, y)->glyph = 0;
    }
    return x + width;
}

int area_text(struct area a, int x, int y, struct style style, struct bytes text)
{
    while (text.len && x <= a.width) {
        uint32_t glyphs[GLYPHS_PER_CHARACTER];
        const size_t count = text_next_glyphs(&text, glyphs);
        for (size_t i = 0; i < count; i++)
            x = put_glyph(a, x, y, glyphs[i], style);
    }
    return x;
}

void area_fill(struct area a, const char *symbol, struct style style)
{
    uint32_t glyphs[GLYPHS_PER_CHARACTER];
    struct bytes text = bytes_of(symbol);
    text_next_glyphs(&text, glyphs);
    for (int y = 0; y < a.height; y++)
        for (int x = 0; x < a.width; x++)
            area_set(a, x, y, glyphs[0], style);
}

void area_highlight(struct area a, bool focused)
{
    for (int y = 0; y < a.height; y++) {
        for (int x = 0; x < a.width; x++) {
            struct style *const style = &area_cell(a, x, y)->style;
            if (!focused)
                style->attributes = (uint8_t)((style->attributes & ~DIM) | BOLD);
            else if (a.canvas->colours >= 256)
                *style = (struct style){colour_on_selection(style->fg), COLOUR_SELECTION,
                                        (uint8_t)(style->attributes & ~DIM)};
            else
                *style = (struct style){.attributes = (uint8_t)((style->attributes & UNDERLINE) | REVERSE)};
        }
    }
}
