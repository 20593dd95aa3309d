#include "draw/vector/svg.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum { PARTS = 10 };    /* paths count in whole tenths of a pixel, from one point to the next, which keeps them short */
#define TOLERANCE 0.15F /* in pixels: how far a line may stray from a vertex that is left out */

struct path {
    struct buffer text;
    long x, y;
    bool in_line; /* the last command was l */
};

static void path_to(struct path *p, bool starts, float x, float y)
{
    const long to_x = lroundf(x * PARTS);
    const long to_y = lroundf(y * PARTS);
    if (starts)
        buffer_printf(&p->text, "M%ld %ld", to_x, to_y);
    else
        buffer_printf(&p->text, "%s%ld%s%ld",
                      !p->in_line   ? "l"
                      : to_x < p->x ? ""
                                    : " ",
                      to_x - p->x, to_y < p->y ? "" : " ", to_y - p->y);
    *p = (struct path){p->text, to_x, to_y, !starts};
}

static float height_of(const struct vertex *v, bool lower)
{
    return lower ? v->bottom : v->top;
}

/* Whether all the vertices between `from` and `to` are within TOLERANCE of the straight line that joins them. */
static bool is_straight(const struct vertex *from, const struct vertex *to, int step, bool lower)
{
    const float across = to->x - from->x;
    const float down = height_of(to, lower) - height_of(from, lower);
    const float square = across * across + down * down;
    for (const struct vertex *v = from + step; v != to; v += step) {
        const float dx = v->x - from->x;
        const float dy = height_of(v, lower) - height_of(from, lower);
        const float share = square > 0 ? CLAMP((dx * across + dy * down) / square, 0.0F, 1.0F) : 0;
        if (hypotf(dx - share * across, dy - share * down) > TOLERANCE)
            return false;
    }
    return true;
}

/* Along the tops from the first vertex to the last, or back along the bottoms. */
static void path_along(struct path *p, const struct vertex *first, const struct vertex *last, bool lower)
{
    enum { LONGEST_SKIP = 40 };
    const int step = lower ? -1 : 1;
    const struct vertex *at = lower ? last : first;
    const struct vertex *const end = lower ? first : last;
    path_to(p, !lower, at->x, height_of(at, lower));
    if (at == end && !lower)
        path_to(p, false, at->x, at->top);
    while (at != end) {
        const struct vertex *to = at + step;
        while (to != end && labs(to - at) < LONGEST_SKIP && is_straight(at, to + step, step, lower))
            to += step;
        path_to(p, false, to->x, height_of(to, lower));
        at = to;
    }
}

static bool is_thick(const struct vertex *v)
{
    return v->top < v->bottom || (v->along > 0 && v[-1].top < v[-1].bottom);
}

/* Splits a ribbon into its stretches of plain line and those that are filled. */
static void trace_ribbon(const struct vertex *v, size_t count, struct path *lines, struct path *areas)
{
    for (size_t i = 0, end = 1; i < count; i = end++) {
        const bool starts = v[i].along <= 0;
        if (starts && end < count && v[end].along > 0)
            continue;
        const bool thick = is_thick(&v[i]);
        while (!starts && end < count && v[end].along > 0 && is_thick(&v[end]) == thick)
            end++;
        path_along(thick ? areas : lines, &v[i - !starts], &v[end - 1], false);
        if (thick) {
            path_along(areas, &v[i - !starts], &v[end - 1], true);
            buffer_putc(&areas->text, 'z');
        }
    }
}

static void write_shape(struct buffer *out, const struct drawing *d, const struct shape_span *s)
{
    const struct vertex *const v = &d->vertices.at[s->first];
    const struct rgba c = s->brush.colour;
    const struct dash dash = drawing_dash(d, s->brush);
    struct path lines = {0};
    struct path areas = {0};
    if (s->kind == SHAPE_RIBBON)
        trace_ribbon(v, s->count, &lines, &areas);
    else
        path_along(&areas, v, v + s->count - 1, false);
    char colour[sizeof "#rrggbb"];
    snprintf(colour, sizeof colour, "#%02x%02x%02x", c.red, c.green, c.blue);
    buffer_puts(out, "<g");
    if (s->brush.width > 0)
        buffer_printf(out, " stroke=\"%s\" stroke-width=\"%.0f\"", colour, (double)s->brush.width * PARTS);
    if (c.alpha < UINT8_MAX)
        buffer_printf(out, " opacity=\"%.2f\"", (double)c.alpha / UINT8_MAX);
    buffer_putc(out, '>');
    if (areas.text.len)
        buffer_printf(out, "<path fill=\"%s\" d=\"%s\"/>", colour, areas.text.at);
    if (lines.text.len && dash.off > 0)
        buffer_printf(out, "<path stroke-linecap=\"butt\" stroke-dasharray=\"%.0f %.0f\" d=\"%s\"/>",
                      (double)dash.on * PARTS, (double)dash.off * PARTS, lines.text.at);
    else if (lines.text.len)
        buffer_printf(out, "<path d=\"%s\"/>", lines.text.at);
    buffer_puts(out, "</g>\n");
    buffer_free(&lines.text);
    buffer_free(&areas.text);
}

void svg_drawing(struct buffer *out, const struct drawing *d, int x, int y)
{
    buffer_printf(out,
                  "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" fill=\"none\" "
                  "stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
                  x, y, d->width, d->height, d->width * PARTS, d->height * PARTS);
    VEC_EACH (i, &d->shapes)
        if (d->shapes.at[i].count)
            write_shape(out, d, &d->shapes.at[i]);
    buffer_puts(out, "</svg>\n");
}

void svg_escape(struct buffer *out, struct bytes text)
{
    enum { FIRST_NONCHARACTER = 0xFFFE, LAST_NONCHARACTER = 0xFFFF };
    while (text.len) {
        uint32_t glyphs[GLYPHS_PER_CHARACTER];
        const size_t count = text_next_glyphs(&text, glyphs);
        for (size_t i = 0; i < count; i++) {
            const uint32_t c = glyphs[i];
            if (c == '<' || c == '>' || c == '&')
                buffer_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
            else
                text_put(out, c == FIRST_NONCHARACTER || c == LAST_NONCHARACTER ? REPLACEMENT_CHARACTER : c);
        }
    }
}
