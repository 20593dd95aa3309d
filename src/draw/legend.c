#include "draw/legend.h"

#include "draw/pen.h"
#include "query/chart/band.h"
#include "query/runs/baseline.h"

enum { SYMBOL_WIDTH = 3, LONGEST_LABEL = 48, TERSE_WIDTH = 9, BRIEF_WIDTH = 18, EXACT_WIDTH = 37 };
enum { SAMPLE_WIDTH = 4, GROUP_WIDTH = 24, DELTA_WIDTH = 11 };

struct layout {
    int label_width, columns;
    bool terse; /* the values without their steps */
};

static struct layout lay_out_for(const struct plot *plot, int width, int reading_width)
{
    int label_width = 1;
    VEC_EACH (i, &plot->curves)
        label_width = MAX(label_width, text_width(name_bytes(plot->curves.at[i].label)));
    const bool terse = reading_width == TERSE_WIDTH;
    const int rest = SYMBOL_WIDTH + (plot->baseline && reading_width != EXACT_WIDTH ? DELTA_WIDTH : 0) +
                     (plot->lines.len > 1 ? SAMPLE_WIDTH : 0) +
                     (plot->members.len && !terse ? MAX(GROUP_WIDTH, reading_width) : reading_width);
    const int columns = MAX(1, width / (rest + MIN(label_width, LONGEST_LABEL)));
    return (struct layout){CLAMP(label_width, 1, MAX(width / columns - rest, width / 4)), columns, terse};
}

static struct layout lay_out(const struct plot *plot, struct area a, bool cursor_shown)
{
    const struct layout full = lay_out_for(plot, a.width, cursor_shown ? EXACT_WIDTH : BRIEF_WIDTH);
    const bool fits = (size_t)full.columns * (size_t)a.height >= plot->curves.len + (plot->lacking > 0);
    return fits || cursor_shown ? full : lay_out_for(plot, a.width, TERSE_WIDTH);
}

int legend_height(const struct plot *plot, int width, bool cursor_shown)
{
    const int columns = lay_out_for(plot, width, cursor_shown ? EXACT_WIDTH : BRIEF_WIDTH).columns;
    return ((int)plot->curves.len + (plot->lacking > 0) + columns - 1) / columns;
}

static void write_delta(struct area row, const struct run *baseline, const struct series *s)
{
    double delta;
    if (baseline_for(baseline, s->run) == s->run)
        pen_puts(&row, ACCENT, " baseline");
    else if (baseline_delta(baseline, s, &delta) && isfinite(delta))
        pen_printf(&row, PLAIN, " Δ%s", human_change(delta).text);
}

static void write_latest(struct area *row, const struct curve *c, bool terse)
{
    const struct series *const s = c->series;
    const struct point last = series_last(s);
    const double value = number_real(last.value);
    if (!isfinite(value) && !terse) {
        const struct point first = series_point(s, s->stats.first_nonfinite_at);
        pen_printf(row, BAD, " %s from %s", human_real(value, 3).text, human_count(first.step).text);
        return;
    }
    pen_printf(row, isfinite(value) ? STRONG : BAD, " %8s", human_real(value, 3).text);
    if (!terse && !s->stepless)
        pen_printf(row, FAINT, " @ %s", human_count(last.step).text);
}

static void write_exact(struct area *row, const struct plot *plot, const struct curve *c, double x)
{
    uint64_t index;
    if (!x_axis_seek(c->x_axis, c->points, x, SEEK_NEAREST, &index))
        return;
    const struct point point = chain_point(c->points, index);
    pen_printf(row, isfinite(number_real(point.value)) ? STRONG : BAD, " %s", human_exact(point.value).text);
    pen_printf(row, PLAIN, " @ %s", human_exact(number_i64(point.step)).text);
    const double smoothed = c->smoothing ? smoothing_at(c->smoothing, c->points, index) : (double)NAN;
    if (plot->axis == X_CLOCK)
        pen_printf(row, FAINT, " %s", human_time(point.wall_time, "%H:%M:%S").text);
    else if (plot->axis == X_RELATIVE)
        pen_printf(row, FAINT, " %s", human_duration(curve_x(c, index)).text);
    else if (plot->axis == X_TAG)
        pen_printf(row, FAINT, " x %s", human_real(point.wall_time, 6).text);
    else if (isfinite(smoothed))
        pen_printf(row, FAINT, " ~%s", human_real(smoothed, 4).text);
}

static void write_group(struct area *row, const struct plot *plot, const struct curve *c, struct layout layout,
                        struct chart_cursor cursor)
{
    const struct moments m =
        band_at(plot->members.at + c->first_member, c->member_count, cursor.shown ? cursor.x : (double)NAN);
    if (!m.count && cursor.shown)
        pen_printf(row, FAINT, " %8s", "-");
    else
        pen_printf(row, m.count ? STRONG : BAD, " %8s", human_real(moments_mean(&m), 3).text);
    if (layout.terse)
        return;
    if (m.count > 1)
        pen_printf(row, PLAIN, " ± %s", human_real(moments_deviation(&m), 2).text);
    if (m.count == c->member_count)
        pen_printf(row, FAINT, " (%u)", m.count);
    else
        pen_printf(row, WARNING, " (%u/%zu)", m.count, c->member_count);
    if (cursor.shown && plot->axis == X_STEP)
        pen_printf(row, PLAIN, " @ %.0f", cursor.x);
}

static void write_entry(struct area row, const struct plot *plot, const struct curve *c, struct layout layout,
                        struct chart_cursor cursor)
{
    pen_printf(&row, run_style(c->colour), " %s ", run_symbol(c->colour));
    if (plot->lines.len > 1)
        pen_printf(&row, run_style(c->colour), "%s ", line_sample(c->line));
    struct area label = area_take_left(&row, layout.label_width);
    pen_name(&label, c->focused && plot->curves.len > 1 ? STRONG : PLAIN, name_bytes(c->label), NULL);
    if (plot->baseline && !cursor.shown)
        write_delta(area_take_left(&row, DELTA_WIDTH), plot->baseline, c->series);
    if (c->member_count)
        write_group(&row, plot, c, layout, cursor);
    else if (cursor.shown)
        write_exact(&row, plot, c, cursor.x);
    else
        write_latest(&row, c, layout.terse);
}

static void write_note(struct area row, size_t unlisted, size_t lacking)
{
    pen_puts(&row, FAINT, "   ");
    if (unlisted)
        pen_printf(&row, FAINT, lacking ? "%zu more; " : "and %zu more", unlisted);
    if (lacking)
        pen_printf(&row, FAINT, "%s without it",
                   unlisted ? human_grouped(lacking).text : human_plural(lacking, "run").text);
}

void legend_draw(struct area a, const struct plot *plot, struct chart_cursor cursor)
{
    const struct layout layout = lay_out(plot, a, cursor.shown);
    const size_t places = (size_t)layout.columns * (size_t)a.height;
    const size_t count = plot->curves.len;
    if (places == 0 || count == 0)
        return;
    const bool has_note = count > places || plot->lacking;
    const size_t listed = MIN(count, MAX(places - has_note, 1));
    const size_t focus = (size_t)(plot_focus(plot) - plot->curves.at);
    const size_t first = MIN(focus / listed * listed, count - listed);
    for (size_t i = 0; i < MIN(places, listed + has_note); i++) {
        const int width = a.width / layout.columns;
        struct area row = area_part(a, (int)i / a.height * width, (int)i % a.height, width, 1);
        if (i < listed)
            write_entry(row, plot, &plot->curves.at[first + i], layout, cursor);
        else
            write_note(row, count - listed, plot->lacking);
    }
}
