#include "draw/chart/chart_shapes.h"

#include "draw/vector/brush.h"
#include "draw/vector/symbols.h"

#define RAW_OPACITY 0.3
#define RECEDING_OPACITY 0.55
/* In the drawing's units. */
#define MARK_SPACING 12.0
#define EDGE_MARK_OFFSET 5.0

struct sketch {
    const struct dot_frame *frame;
    struct drawing *drawing;
    const struct chart_look *look;
    struct y_mapping y;
    double per_column; /* as a position along the x axis */
    strokes spikes;    /* scratch */
};

static double x_of(const struct sketch *k, double column)
{
    return frame_x(k->frame, (column - 0.5) * k->per_column);
}

static double y_of(const struct sketch *k, double value)
{
    return frame_y(k->frame, &k->y, value);
}

static void add_point(const struct sketch *k, double column, double y)
{
    drawing_add(k->drawing, x_of(k, column), y, y);
}

/* If a column's values go beyond its first and last points, the line is widened to cover them all. */
static void add_stroke(const struct sketch *k, const struct stroke *s, bool between_others)
{
    enum { DENSE = 4 };
    const double first = y_of(k, s->first);
    if (s->count == 1 || s->column < 0 || s->column >= k->look->plot->columns) {
        add_point(k, s->column < 0 ? s->last_x : s->first_x, s->column < 0 ? y_of(k, s->last) : first);
        return;
    }
    const double last = y_of(k, s->last);
    const double top = y_of(k, s->hi);
    const double bottom = y_of(k, s->lo);
    const double middle = (s->first_x + s->last_x) / 2;
    /* Amid noise, a column may start and end at its extremes by chance. */
    const double centre = s->lo / 2 + s->hi / 2;
    const bool amid_noise = between_others && MAX(s[-1].lo, s[1].lo) < centre && MIN(s[-1].hi, s[1].hi) > centre;
    const bool swells = bottom - top > (amid_noise && s->count >= DENSE ? 0 : fabs(last - first)) + 1;
    if (between_others && !swells && bottom - top < 2) {
        add_point(k, middle, (first + last) / 2);
        return;
    }
    const bool with_ends = !swells || !between_others || s->count < DENSE;
    if (with_ends)
        add_point(k, s->first_x, first);
    if (swells)
        drawing_add(k->drawing, x_of(k, middle), top, bottom);
    if (with_ends)
        add_point(k, s->last_x, last);
}

static void add_line(const struct sketch *k, const strokes *line)
{
    VEC_EACH (i, line) {
        const struct stroke *const s = &line->at[i];
        if (!s->joined)
            drawing_break_line(k->drawing);
        add_stroke(k, s, s->joined && i + 1 < line->len && s[1].joined && s[1].column == s[-1].column + 2);
    }
}

static void add_ranges(const struct sketch *k, const strokes *ranges, bool joined)
{
    VEC_EACH (i, ranges) {
        const struct stroke *const s = &ranges->at[i];
        if (!joined || !s->joined)
            drawing_break_line(k->drawing);
        if (s->column >= 0 && s->column < k->look->plot->columns)
            drawing_add(k->drawing, x_of(k, (s->first_x + s->last_x) / 2), y_of(k, s->hi), y_of(k, s->lo));
    }
}

static struct brush brush_for(const struct sketch *k, const struct curve_part *part, bool is_main)
{
    if (part->kind == PART_BAND)
        return brush_of(k->drawing, part->style.fg, BAND_OPACITY, 0);
    if (!is_main)
        return brush_of(k->drawing, part->style.fg, part->kind == PART_EXTREMES ? RECEDING_OPACITY : RAW_OPACITY,
                        THIN_LINE);
    const bool recedes = part->style.attributes & DIM || part->style.fg == COLOUR_CROWD;
    struct brush brush = brush_of(k->drawing, part->style.fg, recedes ? RECEDING_OPACITY : 1,
                                  part->thick                      ? THICK_LINE
                                  : part->style.fg == COLOUR_CROWD ? THIN_LINE
                                                                   : USUAL_LINE);
    brush.line = part->line;
    return brush;
}

static void draw_layer(struct sketch *k, const struct curve *c, enum layer layer)
{
    struct curve_part parts[MOST_PARTS];
    const size_t count = curve_parts(k->look, c, c->focused && !k->look->impartial, parts);
    for (const struct curve_part *part = parts; part < parts + count; part++) {
        if (part->layer != layer)
            continue;
        drawing_start(k->drawing, SHAPE_RIBBON, brush_for(k, part, part == parts + count - 1));
        const strokes *const line = part_strokes(part, c, &k->spikes);
        if (part->kind == PART_LINE)
            add_line(k, line);
        else
            add_ranges(k, line, part->kind == PART_BAND);
    }
}

static void draw_mark(const struct sketch *k, const struct chart_mark *m)
{
    static const enum symbol symbols[] = {[MARK_ABOVE] = SYMBOL_ARROW_UP,
                                          [MARK_BELOW] = SYMBOL_ARROW_DOWN,
                                          [MARK_NAN] = SYMBOL_CROSS,
                                          [MARK_MINUS_INFINITY] = SYMBOL_CROSS,
                                          [MARK_RESTART] = SYMBOL_RING};
    struct drawing *const d = k->drawing;
    const uint8_t colour = run_style(m->colour).fg;
    if (m->kind == MARK_MORE_NANS) {
        struct brush dotted = brush_of(d, colour, 1, THIN_LINE);
        dotted.line = LINE_DOTTED;
        drawing_start(d, SHAPE_RIBBON, dotted);
        add_point(k, m->since, EDGE_MARK_OFFSET * d->unit);
        add_point(k, m->x, EDGE_MARK_OFFSET * d->unit);
        return;
    }
    const double y = m->kind == MARK_POINT                          ? y_of(k, m->value)
                     : m->kind == MARK_ABOVE || m->kind == MARK_NAN ? 0
                                                                    : d->height;
    if (y >= 0 && y <= d->height)
        symbol_draw(d, m->kind == MARK_POINT ? symbol_of_run(m->colour) : symbols[m->kind], rgba_of(colour, 1),
                    x_of(k, m->x), y);
}

static bool is_on_edge(const struct chart_mark *m)
{
    return m->kind == MARK_ABOVE || m->kind == MARK_BELOW || m->kind == MARK_MINUS_INFINITY;
}

/* A mark along an edge is left out if it would overlap another of the same kind. */
static void draw_marks(const struct sketch *k, const chart_marks *marks)
{
    const double spacing = MARK_SPACING * k->drawing->unit;
    uint8_t *const taken = xcalloc((size_t)(k->drawing->width / spacing) + 2, 1); /* a set of kinds for each place */
    for (size_t i = marks->len; i-- > 0;) {
        const struct chart_mark *const m = &marks->at[i];
        uint8_t *const place = &taken[(size_t)CLAMP(x_of(k, m->x) / spacing, 0, k->drawing->width / spacing)];
        const bool continues = i && m[-1].kind == m->kind && m[-1].colour == m->colour && m[-1].x < m->x &&
                               floor(x_of(k, m[-1].x) / spacing) == floor(x_of(k, m->x) / spacing);
        if (!is_on_edge(m) || continues || *place >> m->kind & 1)
            continue;
        *place |= (uint8_t)(1U << m->kind);
        draw_mark(k, m);
    }
    VEC_EACH (i, marks)
        if (!is_on_edge(&marks->at[i]))
            draw_mark(k, &marks->at[i]);
    free(taken);
}

void chart_draw_shapes(const struct dot_frame *frame, const struct chart_look *look, const chart_marks *marks,
                       double cursor)
{
    const struct plot *const plot = look->plot;
    struct sketch k = {frame, frame->drawing, look, y_mapping_for(&plot->y, frame->down), 1.0 / (plot->columns - 1)};
    for (enum layer layer = LAYER_SUPERSEDED; layer <= LAYER_BROKEN; layer++)
        VEC_EACH (i, &plot->curves)
            draw_layer(&k, &plot->curves.at[i], layer);
    VEC_FREE(&k.spikes);
    draw_marks(&k, marks);
    if (isnan(cursor))
        return;
    drawing_start(k.drawing, SHAPE_RIBBON, brush_of(k.drawing, 0, 1, THIN_LINE));
    drawing_add(k.drawing, floor(x_of(&k, cursor)) + 0.5, 0, k.drawing->height);
}
