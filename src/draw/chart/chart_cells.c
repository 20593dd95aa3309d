#include "draw/chart/chart_cells.h"

#include "base/hash.h"
#include "draw/axes.h"

struct painting {
    const struct chart_look *look;
    struct area inside;
    struct dots dots;
    struct dot_span *spans; /* scratch, for each column */
    strokes spikes;         /* scratch too */
    struct y_mapping y;
};

static inline struct dot_span span_between(const struct painting *p, double top, double bottom)
{
    /* In integers, where clamping needs no branch. Adding one first makes the conversion round down. */
    const int last = p->dots.height - 1;
    const int from = (int)(top + 1) - 1;
    const int to = (int)(bottom + 1) - 1;
    return (struct dot_span){(int16_t)CLAMP(from, 0, last + 1), (int16_t)CLAMP(to, -1, last)};
}

static inline bool are_dense(const struct stroke *before, const struct stroke *s)
{
    return s->joined && s->column == before->column + 1 && (s->count > 1 || before->count > 1);
}

/* Where each column holds several points, a line is just a span in each, reaching half way to its neighbours.
 * `lower` shifts it all down by so many dots. */
static void paint_strokes(struct painting *p, const strokes *line, struct ink ink, double lower)
{
    for (int x = 0; x < p->dots.width; x++)
        p->spans[x] = (struct dot_span){1, 0};
    bool to_dense = false;
    VEC_EACH (i, line) {
        const struct stroke *const s = &line->at[i];
        const bool from_dense = to_dense;
        to_dense = i + 1 < line->len && are_dense(s, s + 1);
        if (s->joined && !from_dense)
            dots_line(&p->dots, s[-1].last_x, axes_dot_y(&p->y, s[-1].last) + lower, s->first_x,
                      axes_dot_y(&p->y, s->first) + lower, &ink);
        if (s->column < 0 || s->column >= p->dots.width)
            continue;
        if (s->count > 1 || from_dense || to_dense) {
            const double entry = from_dense ? s[-1].last / 2 + s->first / 2 : s->first;
            const double exit = to_dense ? s[1].first / 2 + s->last / 2 : s->last;
            p->spans[s->column] = span_between(p, axes_dot_y(&p->y, MAX(s->hi, MAX(entry, exit))) + lower,
                                               axes_dot_y(&p->y, MIN(s->lo, MIN(entry, exit))) + lower);
        } else if (!s->joined) {
            dots_column(&p->dots, s->column, axes_dot_y(&p->y, s->first) + lower, axes_dot_y(&p->y, s->first) + lower,
                        &(struct ink){ink.style, ink.layer, 0});
        }
    }
    dots_spans(&p->dots, p->spans, &ink);
}

static void paint_ranges(struct painting *p, const strokes *ranges, const struct ink *ink)
{
    VEC_EACH (i, ranges) {
        const struct stroke *const s = &ranges->at[i];
        if (s->lo < s->hi || ink->layer != LAYER_BAND)
            dots_column(&p->dots, s->column, axes_dot_y(&p->y, s->hi), axes_dot_y(&p->y, s->lo), ink);
    }
}

static void paint_curve(struct painting *p, const struct curve *c, bool focused)
{
    struct curve_part parts[MOST_PARTS];
    const size_t count = curve_parts(p->look, c, focused, parts);
    for (const struct curve_part *part = parts; part < parts + count; part++) {
        const struct ink ink = {part->style, part->layer, line_dashes(part->line)};
        const strokes *const line = part_strokes(part, c, &p->spikes);
        if (part->kind == PART_LINE)
            paint_strokes(p, line, ink, 0);
        else
            paint_ranges(p, line, &ink);
        if (part->thick && !text_is_ascii())
            paint_strokes(p, line, ink, 1);
    }
}

/* Paints the curves that are not changing, and caches the result. With hundreds of finished runs, a live update or a
 * cursor move then repaints only the few that change. */
static void paint_backdrop(struct painting *p, struct backdrop *kept)
{
    const struct plot *const plot = p->look->plot;
    uint64_t key = hash_mix(hash_mix(hash_mix(1U + plot->y.log + 2U * p->look->crowded + 4U * p->look->only_extremes,
                                              load_u64(&plot->y.lo)),
                                     load_u64(&plot->y.hi)),
                            (uint64_t)p->dots.height << 32 | (uint32_t)p->dots.width);
    VEC_EACH (i, &plot->curves)
        key = hash_mix(hash_mix(key, plot->curves.at[i].stamp),
                       (uint64_t)plot->curves.at[i].colour << 10 | (uint64_t)plot->curves.at[i].leads << 9 |
                           (uint64_t)plot->curves.at[i].is_clipped << 8 | plot->curves.at[i].line);
    if (key == kept->key) {
        dots_restore(&p->dots, buffer_bytes(&kept->dots));
        return;
    }
    VEC_EACH (i, &plot->curves)
        if (plot->curves.at[i].stamp)
            paint_curve(p, &plot->curves.at[i], false);
    kept->key = key;
    buffer_truncate(&kept->dots, 0);
    buffer_add(&kept->dots, dots_bytes(&p->dots));
}

static void paint_mark(const struct painting *p, const struct chart_mark *m)
{
    const struct area a = p->inside;
    const int x = (int)m->x / DOTS_ACROSS;
    const struct style style = run_style(m->colour);
    const struct style bold = {.fg = style.fg, .attributes = BOLD};
    switch (m->kind) {
    case MARK_POINT: {
        const double y = axes_dot_y(&p->y, m->value);
        if (y >= 0)
            area_text(a, x, (int)MIN(y / DOTS_DOWN, a.height), style, bytes_of(run_symbol(m->colour)));
        break;
    }
    case MARK_ABOVE:
    case MARK_BELOW:
        area_text(a, x, m->kind == MARK_ABOVE ? 0 : a.height - 1, style, bytes_of(m->kind == MARK_ABOVE ? "↑" : "↓"));
        break;
    case MARK_NAN:
    case MARK_MINUS_INFINITY:
        area_text(a, x, m->kind == MARK_NAN ? 0 : a.height - 1, bold, bytes_of("✕"));
        break;
    case MARK_MORE_NANS:
        for (int on = (int)m->since / DOTS_ACROSS; on <= x; on++)
            if (area_cell(a, on, 0) && area_cell(a, on, 0)->glyph == ' ')
                area_text(a, on, 0, style, bytes_of("┄"));
        break;
    case MARK_RESTART:
        break;
    }
}

static void paint_cursor(struct area inside, int x)
{
    for (int y = 0; y < inside.height; y++) {
        struct cell *const cell = area_cell(inside, x, y);
        if (cell && cell->glyph == ' ')
            area_text(inside, x, y, PLAIN, bytes_of("┊"));
        else if (cell)
            cell->style.attributes = REVERSE;
    }
}

void chart_paint_cells(struct area inside, const struct chart_look *look, const chart_marks *marks, double cursor,
                       struct backdrop *kept)
{
    const struct plot *const plot = look->plot;
    struct painting p = {look, inside, dots_start(inside), .y = y_mapping_for(&plot->y, inside.height * DOTS_DOWN)};
    p.spans = xcalloc((size_t)p.dots.width, sizeof *p.spans);
    paint_backdrop(&p, kept);
    VEC_EACH (i, &plot->curves)
        if (!plot->curves.at[i].stamp || plot->curves.at[i].focused)
            paint_curve(&p, &plot->curves.at[i], plot->curves.at[i].focused);
    dots_finish(&p.dots);
    free(p.spans);
    VEC_FREE(&p.spikes);
    VEC_EACH (i, marks)
        paint_mark(&p, &marks->at[i]);
    if (!isnan(cursor))
        paint_cursor(inside, (int)cursor / DOTS_ACROSS);
}
