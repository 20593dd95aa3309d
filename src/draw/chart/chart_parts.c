#include "draw/chart/chart_parts.h"

enum { SEVERAL_CURVES = 6, CROWD = RUN_COLOURS + 1 };

void chart_look_settle(struct chart_look *look)
{
    const struct plot *const plot = look->plot;
    look->crowded = plot->curves.len >= CROWD && plot_focus(plot)->focused && !look->impartial;
    look->only_extremes = plot->curves.len >= SEVERAL_CURVES && plot->settings.smoothing == AUTO_SMOOTHING;
}

size_t curve_parts(const struct chart_look *look, const struct curve *c, bool focused,
                   struct curve_part out[MOST_PARTS])
{
    const struct plot *const plot = look->plot;
    /* With many curves the colours repeat and blur, so unselected ones are grey except for their symbols. They are not
     * dimmed, since dim text is darker on a light screen. */
    const bool recedes = look->crowded && !focused && !c->member_count && !c->leads;
    const uint8_t colour = recedes && look->colours >= 256 ? COLOUR_CROWD : run_style(c->colour).fg;
    const struct style faint = {.fg = colour, .attributes = DIM};
    size_t count = 0;
    if (c->superseded)
        out[count++] = (struct curve_part){PART_LINE, &c->superseded->raw, FAINT, LAYER_SUPERSEDED};
    if (c->member_count)
        out[count++] = (struct curve_part){PART_BAND, &c->trace->raw, faint, LAYER_BAND};
    else if (c->smoothing && look->only_extremes && !focused)
        out[count++] = (struct curve_part){PART_EXTREMES, NULL, faint, LAYER_RAW};
    else if (c->smoothing)
        out[count++] = (struct curve_part){PART_LINE, &c->trace->raw, faint, LAYER_RAW};
    /* A dashed line goes on top, so that a solid one shows through its gaps. So does the one that is doing best. */
    const enum layer layer = c->line || c->leads ? LAYER_BROKEN
                             : focused           ? LAYER_FOCUS
                             : c->is_clipped     ? LAYER_RAW
                                                 : LAYER_LINE;
    const bool dim = c->is_clipped || (recedes && colour != COLOUR_CROWD);
    const struct style style = {.fg = colour, .attributes = focused ? BOLD : dim ? DIM : 0};
    /* A mean is thick to stand out from its band, and so is the selected curve among several. */
    const bool thick =
        c->member_count ? plot->settings.band != BAND_NONE : focused && plot->curves.len >= SEVERAL_CURVES;
    out[count++] = (struct curve_part){PART_LINE, curve_line(c), style, layer, c->line, thick};
    return count;
}

const strokes *part_strokes(const struct curve_part *part, const struct curve *c, strokes *scratch)
{
    if (part->kind != PART_EXTREMES)
        return part->strokes;
    trace_extremes(c->trace, scratch);
    return scratch;
}

static void add_mark(const struct chart_look *look, chart_marks *out, struct chart_mark mark)
{
    if (mark.x >= 0 && mark.x < look->plot->columns)
        VEC_PUSH(out, mark);
}

static int columns_of_dots(const struct chart_look *look, int dots)
{
    return dots * MAX(look->plot->columns / MAX(look->dots, 1), 1);
}

/* Marks the end of a line with the run's symbol. The symbol also goes on each point when there are few, and at
 * intervals along the line when there is no colour to tell lines apart. */
static void mark_identity(const struct chart_look *look, const struct curve *c, size_t index, chart_marks *out)
{
    enum { SPARSE_DOTS = 12, SYMBOL_EVERY = 48 };
    const struct plot *const plot = look->plot;
    const strokes *const line = curve_line(c);
    const strokes *const raw = &c->trace->raw;
    const bool sparse = (int)raw->len * SPARSE_DOTS <= look->dots && plot->settings.zoomed && !c->member_count;
    const bool along = plot->curves.len > 1 && look->colours == 0;
    int next = along ? (int)(index * 14 % SYMBOL_EVERY) + 4 : INT16_MAX;
    for (size_t i = 0; sparse && i < raw->len; i++)
        add_mark(look, out, (struct chart_mark){MARK_POINT, c->colour, raw->at[i].last_x, .value = raw->at[i].last});
    for (size_t i = along ? 0 : line->len - MIN(line->len, 2); !sparse && i < line->len; i++) {
        const struct stroke *const s = &line->at[i];
        const bool ends = s->column < plot->columns && (i + 1 == line->len || s[1].column >= plot->columns);
        if (ends || s->column >= next)
            add_mark(look, out, (struct chart_mark){MARK_POINT, c->colour, s->last_x, .value = s->last});
        next = s->column >= next ? s->column + SYMBOL_EVERY : next;
    }
}

static void mark_clipped(const struct chart_look *look, const struct curve *c, chart_marks *out)
{
    const struct scale *const y = &look->plot->y;
    if (c->trace->range.lo >= y->lo && c->trace->range.hi <= y->hi)
        return;
    VEC_EACH (i, &c->trace->raw) {
        const struct stroke *const s = &c->trace->raw.at[i];
        if (s->hi > y->hi)
            add_mark(look, out, (struct chart_mark){MARK_ABOVE, c->colour, s->column + 0.5});
        if (s->lo < y->lo)
            add_mark(look, out, (struct chart_mark){MARK_BELOW, c->colour, s->column + 0.5});
    }
}

static void mark_oddities(const struct chart_look *look, const struct curve *c, chart_marks *out)
{
    enum { LEAST_GAP_DOTS = 8 };
    const struct plot *const plot = look->plot;
    const size_t gap = (size_t)columns_of_dots(look, LEAST_GAP_DOTS) +
                       (plot->settings.zoomed ? 0 : (size_t)plot->columns / MAX(chain_count(c->points), 1));
    size_t marked_until = 0;
    if (!c->member_count && !c->series->stats.nonfinite && !series_superseded(c->series) && !plot->y.log)
        return;
    VEC_EACH (x, &c->trace->off_scale) {
        const uint8_t off_scale = c->trace->off_scale.at[x];
        const double at = (double)x + 0.5;
        if (off_scale & (OFF_NAN | OFF_PLUS_INFINITY)) {
            /* A stretch of NaNs is drawn as a cross followed by a thin line. */
            if (x >= marked_until)
                add_mark(look, out, (struct chart_mark){MARK_NAN, c->colour, at});
            else if (VEC_LAST(out).kind == MARK_MORE_NANS)
                VEC_LAST(out).x = at;
            else
                add_mark(look, out,
                         (struct chart_mark){MARK_MORE_NANS, c->colour, at, (double)(marked_until - gap) + 0.5});
            marked_until = x + gap;
        }
        if (off_scale & (OFF_MINUS_INFINITY | OFF_NOT_POSITIVE))
            add_mark(
                look, out,
                (struct chart_mark){off_scale & OFF_MINUS_INFINITY ? MARK_MINUS_INFINITY : MARK_BELOW, c->colour, at});
    }
}

double chart_column_of(const struct plot *plot, double x)
{
    const double column = scale_position(&plot->x, x) * (plot->columns - 1) + 0.5;
    return column >= 0 && column < plot->columns ? column : (double)NAN;
}

static void mark_restarts(const struct chart_look *look, const struct curve *c, chart_marks *out)
{
    for (size_t i = 0; i < c->restarts->count; i++)
        add_mark(look, out,
                 (struct chart_mark){MARK_RESTART, c->colour, chart_column_of(look->plot, c->restarts->at[i])});
}

void chart_find_marks(const struct chart_look *look, chart_marks *out)
{
    const struct plot *const plot = look->plot;
    for (int focused = 0; focused <= 1; focused++) {
        VEC_EACH (i, &plot->curves) {
            const struct curve *const c = &plot->curves.at[i];
            if (c->focused != focused)
                continue;
            mark_identity(look, c, i, out);
            if (plot->clipped)
                mark_clipped(look, c, out);
        }
    }
    VEC_EACH (i, &plot->curves)
        mark_oddities(look, &plot->curves.at[i], out);
    VEC_EACH (i, &plot->curves)
        mark_restarts(look, &plot->curves.at[i], out);
    VEC_EACH (i, &plot->members)
        mark_restarts(look, &plot->members.at[i], out);
}
