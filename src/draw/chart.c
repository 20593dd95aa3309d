#include "draw/chart.h"

#include "draw/axes.h"
#include "draw/dots.h"
#include "draw/legend.h"
#include "draw/pen.h"

enum { SEVERAL_CURVES = 6, CROWD = 13 };

struct painting {
    const struct plot *plot;
    struct area inside;
    struct dots dots;
    struct dot_span *spans; /* scratch, for each column */
    strokes spikes;         /* scratch too */
    bool only_spikes;       /* of the raw lines of the curves that are not selected */
    struct y_mapping y;
    bool crowded; /* one curve is selected among so many that the others step back */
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

static void paint_band(struct painting *p, const strokes *band, struct style style)
{
    VEC_EACH (i, band)
        if (band->at[i].lo < band->at[i].hi)
            dots_column(&p->dots, band->at[i].column, axes_dot_y(&p->y, band->at[i].hi),
                        axes_dot_y(&p->y, band->at[i].lo), &(struct ink){style, LAYER_BAND, 0});
}

static void paint_spikes(struct painting *p, const struct trace *trace, struct style style)
{
    trace_spikes(trace, &p->spikes);
    VEC_EACH (i, &p->spikes) {
        const struct stroke *const s = &p->spikes.at[i];
        dots_column(&p->dots, s->column, axes_dot_y(&p->y, s->hi), axes_dot_y(&p->y, s->lo),
                    &(struct ink){style, LAYER_RAW, 0});
    }
}

static void paint_curve(struct painting *p, const struct curve *c, bool focused)
{
    /* A crowd's colours repeat and blur, so it is grey but for its symbols. Faint text is darker on a light screen. */
    const bool recedes = p->crowded && !focused && !c->member_count;
    const struct style style =
        recedes && p->inside.canvas->colours >= 256 ? (struct style){.fg = COLOUR_CROWD} : run_style(c->colour);
    const struct style faint = {.fg = style.fg, .attributes = DIM};
    if (c->superseded)
        paint_strokes(p, &c->superseded->raw, (struct ink){FAINT, LAYER_SUPERSEDED, 0}, 0);
    if (c->member_count)
        paint_band(p, &c->trace->raw, faint);
    else if (c->smoothing && p->only_spikes && !focused)
        paint_spikes(p, c->trace, faint);
    else if (c->smoothing)
        paint_strokes(p, &c->trace->raw, (struct ink){faint, LAYER_RAW, 0}, 0);
    /* A broken line goes on top, where its gaps let a solid one show. */
    const enum layer layer = c->line ? LAYER_BROKEN : focused ? LAYER_FOCUS : c->diverged ? LAYER_RAW : LAYER_LINE;
    const bool dim = c->diverged || (recedes && style.fg != COLOUR_CROWD);
    const struct ink ink = {{.fg = style.fg,
                             .attributes = focused ? BOLD
                                           : dim   ? DIM
                                                   : 0},
                            layer,
                            line_dashes(c->line)};
    paint_strokes(p, curve_line(c), ink, 0);
    /* A mean is two dots thick to stand out from its band, and so is the selected curve among several. */
    const bool thick =
        c->member_count ? p->plot->settings.band != BAND_NONE : focused && p->plot->curves.len >= SEVERAL_CURVES;
    if (thick && !text_is_ascii())
        paint_strokes(p, curve_line(c), ink, 1);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Among hundreds of finished runs, a live update or a move of the cursor then costs only the few that change. */
static void paint_backdrop(struct painting *p, struct backdrop *kept)
{
    const struct plot *const plot = p->plot;
    uint64_t key = mix(mix(mix(1U + plot->y.log + 2U * p->crowded + 4U * p->only_spikes, load_u64(&plot->y.lo)),
                           load_u64(&plot->y.hi)),
                       (uint64_t)p->dots.height << 32 | (uint32_t)p->dots.width);
    VEC_EACH (i, &plot->curves)
        key = mix(mix(key, plot->curves.at[i].stamp), (uint64_t)plot->curves.at[i].colour << 9 |
                                                          (uint64_t)plot->curves.at[i].diverged << 8 |
                                                          plot->curves.at[i].line);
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

static void mark(const struct painting *p, int dot_x, int row, struct style style, const char *symbol)
{
    if (dot_x >= 0)
        area_text(p->inside, dot_x / DOTS_ACROSS, row, style, bytes_of(symbol));
}

static void mark_at_value(const struct painting *p, const struct curve *c, int dot_x, double value)
{
    const double y = axes_dot_y(&p->y, value);
    if (y >= 0)
        mark(p, dot_x, (int)MIN(y / DOTS_DOWN, p->inside.height), run_style(c->colour), run_symbol(c->colour));
}

/* The run's symbol ends its line. It also stands on each point when they are few, and now and then along the line
 * when there is no colour to tell lines apart. */
static void mark_identity(const struct painting *p, const struct curve *c, size_t index)
{
    enum { SPARSE_DOTS = 12, SYMBOL_EVERY = 48 };
    const strokes *const line = curve_line(c);
    const bool sparse =
        (int)c->trace->raw.len * SPARSE_DOTS <= p->plot->columns && p->plot->settings.zoomed && !c->member_count;
    const bool along = p->plot->curves.len > 1 && p->inside.canvas->colours == 0;
    int next = along ? (int)(index * 14 % SYMBOL_EVERY) + 4 : INT16_MAX;
    for (size_t i = 0; sparse && i < c->trace->raw.len; i++)
        mark_at_value(p, c, c->trace->raw.at[i].column, c->trace->raw.at[i].last);
    for (size_t i = along ? 0 : line->len - MIN(line->len, 2); !sparse && i < line->len; i++) {
        const struct stroke *const s = &line->at[i];
        const bool ends = s->column < p->plot->columns && (i + 1 == line->len || s[1].column >= p->plot->columns);
        if (ends || s->column >= next)
            mark_at_value(p, c, s->column, s->last);
        next = s->column >= next ? s->column + SYMBOL_EVERY : next;
    }
}

static void mark_clipped(const struct painting *p, const struct curve *c)
{
    if (c->trace->range.lo >= p->plot->y.lo && c->trace->range.hi <= p->plot->y.hi)
        return;
    VEC_EACH (i, &c->trace->raw) {
        const struct stroke *const s = &c->trace->raw.at[i];
        if (s->hi > p->plot->y.hi)
            mark(p, s->column, 0, run_style(c->colour), "↑");
        if (s->lo < p->plot->y.lo)
            mark(p, s->column, p->inside.height - 1, run_style(c->colour), "↓");
    }
}

static void mark_oddities(const struct painting *p, const struct curve *c)
{
    const struct style style = {.fg = run_style(c->colour).fg, .attributes = BOLD};
    enum { LEAST_GAP = 8 };
    const size_t gap =
        LEAST_GAP + (p->plot->settings.zoomed ? 0 : (size_t)p->plot->columns / MAX(chain_count(c->points), 1));
    size_t marked_until = 0;
    if (!c->member_count && !c->series->stats.nonfinite && !series_superseded(c->series) && !p->plot->y.log)
        return;
    VEC_EACH (x, &c->trace->off_scale) {
        const uint8_t off_scale = c->trace->off_scale.at[x];
        if (off_scale & (OFF_NAN | OFF_PLUS_INFINITY)) {
            /* A cross opens a stretch of them, and a thin line carries it on. */
            if (x >= marked_until)
                mark(p, (int)x, 0, style, "✕");
            for (size_t on = marked_until - gap; x < marked_until && on <= x; on++) {
                const struct cell *const cell = area_cell(p->inside, (int)on / DOTS_ACROSS, 0);
                if (cell && cell->glyph == ' ')
                    mark(p, (int)on, 0, run_style(c->colour), "┄");
            }
            marked_until = x + gap;
        }
        if (off_scale & (OFF_MINUS_INFINITY | OFF_NOT_POSITIVE))
            mark(p, (int)x, p->inside.height - 1, style, off_scale & OFF_MINUS_INFINITY ? "✕" : "↓");
    }
}

static void mark_restarts(const struct painting *p, const struct curve *c)
{
    struct area axis = p->inside;
    axis.y += axis.height;
    axis.height = p->inside.height > 0;
    for (size_t i = 0; i < c->restarts->count; i++) {
        const double dot_x = axes_dot_x(p->inside, &p->plot->x, c->restarts->at[i]);
        if (dot_x >= 0 && dot_x < p->plot->columns)
            area_text(axis, (int)dot_x / DOTS_ACROSS, 0, run_style(c->colour), bytes_of("↺"));
    }
}

static void paint_cursor(const struct painting *p, double x)
{
    const double dot_x = axes_dot_x(p->inside, &p->plot->x, x);
    if (!(dot_x >= 0 && dot_x < p->plot->columns))
        return;
    for (int y = 0; y < p->inside.height; y++) {
        struct cell *const cell = area_cell(p->inside, (int)dot_x / DOTS_ACROSS, y);
        if (cell && cell->glyph == ' ')
            mark(p, (int)dot_x, y, PLAIN, "┊");
        else if (cell)
            cell->style.attributes = REVERSE;
    }
}

static void paint(struct area inside, struct plot *plot, struct chart_cursor cursor)
{
    struct painting p = {plot, inside, dots_start(inside), .y = y_mapping_for(&plot->y, inside.height * DOTS_DOWN)};
    p.crowded = plot->curves.len >= CROWD && plot_focus(plot)->focused;
    p.only_spikes = plot->curves.len >= SEVERAL_CURVES && plot->settings.smoothing == AUTO_SMOOTHING;
    p.spans = xcalloc((size_t)p.dots.width, sizeof *p.spans);
    paint_backdrop(&p, &plot->backdrop);
    VEC_EACH (i, &plot->curves)
        if (!plot->curves.at[i].stamp || plot->curves.at[i].focused)
            paint_curve(&p, &plot->curves.at[i], plot->curves.at[i].focused);
    dots_finish(&p.dots);
    free(p.spans);
    VEC_FREE(&p.spikes);
    for (int focused = 0; focused <= 1; focused++) {
        VEC_EACH (i, &plot->curves) {
            const struct curve *const c = &plot->curves.at[i];
            if (c->focused != focused)
                continue;
            mark_identity(&p, c, i);
            if (plot->clipped)
                mark_clipped(&p, c);
        }
    }
    VEC_EACH (i, &plot->curves)
        mark_oddities(&p, &plot->curves.at[i]);
    VEC_EACH (i, &plot->curves)
        mark_restarts(&p, &plot->curves.at[i]);
    VEC_EACH (i, &plot->members)
        mark_restarts(&p, &plot->members.at[i]);
    if (cursor.shown)
        paint_cursor(&p, cursor.x);
}

struct area chart_draw(struct area a, struct plot *plot, struct plot_cache *cache, struct chart_cursor cursor,
                       int legend_rows)
{
    const struct area legend = area_take_bottom(&a, MIN(legend_height(plot, a.width, cursor.shown), legend_rows));
    enum { SPARE_GUTTER = 2 };
    /* The labels' width depends on the range, which depends on the width: the second round settles it. */
    int gutter = MAX(plot->gutter, USUAL_GUTTER);
    plot_compute(plot, cache, axes_inside(a, gutter).width * DOTS_ACROSS);
    const int wanted = axes_gutter(&plot->y, a.height);
    if ((wanted > gutter || wanted < gutter - SPARE_GUTTER) && !plot->unfinished) {
        gutter = wanted;
        plot_compute(plot, cache, axes_inside(a, gutter).width * DOTS_ACROSS);
    }
    plot->gutter = gutter;
    const struct area inside = axes_inside(a, gutter);
    axes_draw(a, gutter, &plot->x, x_measure_ticks(plot->axis), &plot->y);
    paint(inside, plot, cursor);
    legend_draw(legend, plot, cursor);
    return inside;
}

void chart_name(struct area *title, const struct plot *plot)
{
    if (plot->merged.len) {
        pen_printf(title, STRONG, "%zu tags ", plot->merged.len);
        if (plot->tags_left_out)
            pen_printf(title, WARNING, "· %s left out ", human_grouped(plot->tags_left_out).text);
        return;
    }
    if (plot->lines.len < 2)
        pen_name(title, STRONG, name_bytes(plot->main_tag), NULL);
    else if (name_is(plot->lines.at[0], "training"))
        pen_printf(title, STRONG, "%s  ", plot->main_tag->text);
    for (size_t i = 0; plot->lines.len > 1 && i < plot->lines.len; i++)
        pen_printf(title, STRONG, "%s%s %s", i ? "  " : "", line_sample((uint8_t)i), plot->lines.at[i]->text);
    pen_puts(title, PLAIN, " ");
}

void chart_describe(struct area *title, const struct plot *plot, bool with_smoothing)
{
    static const char *const bands[] = {
        [BAND_DEVIATION] = "mean ± std", [BAND_RANGE] = "mean, min to max", [BAND_NONE] = "mean"};
    const struct plot_settings *const s = &plot->settings;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {plot->axis == X_RELATIVE, plot->axis == s->axis ? "relative time" : "by time: steps never advance"},
        {plot->axis == X_CLOCK, "clock time"},
        {plot->numbered, "by entry: no steps or times"},
        {plot->untimed && !plot->numbered && s->axis != X_STEP, "by step: no wall times were logged"},
        {s->log_y, "log y"},
        {plot->x.log, "log x"},
        {s->zoomed, "zoomed"},
        {s->clipping == CLIP_OUTLIERS, "outliers clipped"},
        {s->clipping != CLIP_OUTLIERS && plot->clipped, "clipped ↑"},
        {s->clipping == CLIP_NOTHING, "full range"},
    };
    if (plot->left_out)
        pen_printf(title, WARNING, "· %s not drawn ", human_grouped(plot->left_out).text);
    if (s->x_tag)
        pen_printf(title, PLAIN, "· against %s ", s->x_tag->text);
    if (plot->without_x)
        pen_printf(title, WARNING, "(%s without it) ", human_grouped(plot->without_x).text);
    if (plot->without_times)
        pen_printf(title, WARNING, "· %s without wall times ", human_grouped(plot->without_times).text);
    if (plot->members.len)
        pen_printf(title, PLAIN, "· %s ", bands[s->band]);
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies)
            pen_printf(title, PLAIN, "· %s ", notes[i].text);
    const bool automatic = s->smoothing == AUTO_SMOOTHING;
    const double weight = automatic ? plot->weight : s->smoothing;
    if (weight > 0 && with_smoothing)
        pen_printf(title, PLAIN, "· smoothing %g%s%s ", weight, automatic ? " auto" : "", plot->unfinished ? "…" : "");
}
