/* The Histograms view: one step as bars, or all steps as a heat map or as percentile bands. */
#include "data/histogram.h"
#include "draw/histogram_bars.h"
#include "draw/history_chart.h"
#include "ui/media/history_cache.h"
#include "ui/media/media.h"
#include "ui/media/viewer.h"

enum histogram_style { STYLE_HEAT, STYLE_BANDS, STYLE_BARS, STYLE_COUNT };
enum { USUAL_BINS = 30, FEWEST_BINS = 15, MOST_BINS = 240, SHORTEST_SPAN = 4 };

struct histogram_view {
    struct viewer viewer;
    enum histogram_style style;
    bool style_chosen, log, clipped;
    size_t bins;
    uint64_t first, span; /* the entries zoomed in on; the span is a power of two, or 0 for all */
    struct history_cache histories;
    struct history_chart chart;
};

struct one_histogram {
    double count;
    struct percentiles percentiles;
    struct bins bins;
};

static void *decode(struct cached_entry *p, const struct logged_value values[2])
{
    struct arena scratch = {0};
    struct histogram h;
    struct one_histogram *one = NULL;
    if (histogram_from_value(&values[0], &scratch, &h, &p->error)) {
        one = ARENA_NEW(&p->arena, struct one_histogram, 1);
        one->count = h.count;
        one->percentiles = percentiles_of(&h);
        const struct scale x = scale_around(one->percentiles.at[0], one->percentiles.at[HIGHEST], false, 0);
        one->bins = (struct bins){x.lo, x.hi, ARENA_NEW(&p->arena, double, p->key.size), p->key.size};
        for (size_t i = 0; i < h.len; i++)
            bins_add(&one->bins, h.buckets[i]);
    }
    arena_free(&scratch);
    return one;
}

/* One step makes a poor heat map. */
static enum histogram_style style_of(const struct histogram_view *v)
{
    return v->style_chosen || series_count(v->viewer.timeline.series) > 1 ? v->style : STYLE_BARS;
}

static struct label count_label(double count)
{
    return count == floor(count) && count < 1e15 ? human_grouped((uint64_t)count) : human_real(count, 4);
}

static void write_figure(struct area *row, const char *name, struct label value)
{
    if ((int)(strlen(name) + strlen(value.text)) + 2 > row->width)
        return;
    pen_printf(row, FAINT, " %s ", name);
    pen_puts(row, PLAIN, value.text);
    area_take_left(row, 1);
}

static void write_figures(struct area row, const struct one_histogram *one)
{
    const struct percentiles *const s = &one->percentiles;
    write_figure(&row, "count", count_label(one->count));
    pen_puts(&row, BAD, s->flawed ? " NaN or Inf " : "");
    if (s->finite == 0)
        return;
    write_figure(&row, "min", human_real(s->at[0], 3));
    write_figure(&row, "median", human_real(s->at[MEDIAN], 3));
    write_figure(&row, "max", human_real(s->at[HIGHEST], 3));
}

static void draw_bars(const struct histogram_view *v, const struct cached_entry *p, struct area a, struct area *title)
{
    pen_printf(title, PLAIN, "· %zu bars %s", p ? p->key.size : v->bins, v->log ? "· log counts " : "");
    if (cached_entry_explain_absence(p, a))
        return;
    const struct one_histogram *const one = p->content;
    if (one->percentiles.finite > 0)
        histogram_bars_draw(a, &one->bins, v->log,
                            run_style(run_selection_colour(&v->viewer.pane.ui->runs, v->viewer.timeline.series->run)));
    else
        draw_message(a, PLAIN,
                     one->percentiles.flawed ? "NaN or infinite values left no bucket to draw."
                                             : "This histogram is empty.");
}

/* The window moves by half its length, so that stepping and live updates seldom need a new one read. */
static void keep_cursor_in_window(struct histogram_view *v)
{
    const uint64_t index = v->viewer.timeline.index;
    const uint64_t half = v->span / 2;
    if (v->span && (index < v->first || index >= v->first + v->span))
        v->first = (MAX(index, half / 2) - half / 2) / half * half;
    if (v->span && v->first + half >= series_count(v->viewer.timeline.series))
        v->first -= MIN(v->first, half);
}

static double x_of(const struct histogram_view *v, uint64_t index)
{
    return v->chart.by_entry ? (double)(index + 1) : (double)series_point(v->viewer.timeline.series, index).step;
}

static void describe_history(const struct histogram_view *v, const struct cached_history *h, struct area *title)
{
    const uint64_t wanted = MIN(h->end, series_count(v->viewer.timeline.series)) - h->first;
    const uint64_t percent = 100 * h->history.count / MAX(wanted, 1);
    pen_puts(title, PLAIN, v->chart.bands ? "· percentiles " : v->log ? "· log heat map " : "· heat map ");
    pen_puts(title, PLAIN, v->chart.by_entry ? "by entry " : "");
    pen_puts(title, WARNING, v->span ? "· zoomed " : "");
    pen_puts(title, WARNING, v->clipped ? "· tails clipped " : "");
    if (h->history.unreadable)
        pen_printf(title, BAD, "· %s unreadable ", human_grouped(h->history.unreadable).text);
    if (percent < 90 && wanted > MOST_SLICES)
        pen_printf(title, WARNING, "· reading %d%% ", (int)percent);
}

static void draw_history(struct histogram_view *v, struct area a, struct area *title)
{
    const struct timeline *const t = &v->viewer.timeline;
    struct pool *const pool = v->viewer.pane.ui->pool;
    keep_cursor_in_window(v);
    const uint64_t first = v->span ? v->first : 0;
    const uint64_t end = v->span ? first + v->span : UINT64_MAX;
    const uint64_t last = MIN(end, series_count(t->series)) - 1;
    const struct cached_history *h = history_cache_get(&v->histories, pool, t->series, 0, UINT64_MAX);
    if (v->span && series_count(t->series) > MOST_SLICES) {
        const struct cached_history *const close = history_cache_get(&v->histories, pool, t->series, first, end);
        const bool further = first + close->history.count >= MIN(h->history.count, first + (last - first) * 9 / 10);
        h = close->history.count && further ? close : h;
    }
    v->chart = (struct history_chart){&h->history, h->first, !entries_advance(t->series)};
    v->chart.from = x_of(v, first);
    /* The few entries that a live update brings are read in a moment; until then the picture stays as it was. */
    const uint64_t read_to = h->first + h->history.count;
    v->chart.to = x_of(v, read_to > first && read_to <= last && last - read_to < MOST_BINS ? read_to - 1 : last);
    v->chart.cursor = fmin(x_of(v, t->index), v->chart.to);
    v->chart.bands = v->style == STYLE_BANDS;
    v->chart.log_heat = v->log;
    v->chart.clipped = v->clipped;
    describe_history(v, h, title);
    if (h->history.count)
        history_chart_draw(a, &v->chart);
    else
        cached_entry_explain_absence(NULL, a);
}

static void draw(struct pane *pane)
{
    struct histogram_view *const v = (struct histogram_view *)pane;
    struct area inside;
    struct area title;
    v->chart.inside = (struct area){0};
    if (!viewer_start_drawing(&v->viewer, &inside, &title))
        return;
    const struct cached_entry *const p = viewer_current(&v->viewer, (struct entry_key){.size = v->bins});
    struct area figures = area_take_bottom(&inside, 1);
    if (p && p->content)
        write_figures(figures, p->content);
    if (style_of(v) == STYLE_BARS) {
        draw_bars(v, p, inside, &title);
        return;
    }
    draw_history(v, inside, &title);
    struct area border = area_part(pane->area, 1, pane->area.height - 1, pane->area.width - 3, 1);
    history_chart_key(&border, v->chart.bands);
    if (p && !p->content)
        pen_name(&figures, BAD, bytes_of(p->error.text), NULL);
}

static void zoom(struct histogram_view *v, bool in)
{
    const uint64_t count = series_count(v->viewer.timeline.series);
    if (style_of(v) == STYLE_BARS) {
        v->bins = CLAMP(in ? v->bins * 2 : v->bins / 2, FEWEST_BINS, MOST_BINS);
        return;
    }
    uint64_t widest = SHORTEST_SPAN;
    while (widest * 2 < count)
        widest *= 2;
    v->span = !in ? v->span * 2 : v->span ? CLAMP(v->span / 2, SHORTEST_SPAN, widest) : widest;
    v->span = v->span < count ? v->span : 0;
    v->first = UINT64_MAX / 2;
}

static bool act(struct pane *pane, enum action action)
{
    struct histogram_view *const v = (struct histogram_view *)pane;
    if (!v->viewer.timeline.series)
        return false;
    if (action == ACT_STYLE) {
        v->style = (style_of(v) + 1) % STYLE_COUNT;
        v->style_chosen = true;
    } else if (action == ACT_LOG_Y) {
        v->log = !v->log;
    } else if (action == ACT_CLIPPING) {
        v->clipped = !v->clipped;
    } else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT) {
        zoom(v, action == ACT_ZOOM_IN);
    } else if (action == ACT_RESET) {
        v->span = 0;
        v->bins = USUAL_BINS;
    } else {
        return timeline_act(&v->viewer.timeline, pane->ui, action);
    }
    return true;
}

static void point(struct pane *pane, struct pointer pointer)
{
    struct histogram_view *const v = (struct histogram_view *)pane;
    struct timeline *const t = &v->viewer.timeline;
    const struct area inside = v->chart.inside;
    if (timeline_point(t, pointer) || !t->series || !area_contains(inside, pointer.x, pointer.y))
        return;
    const double x = scale_value(&v->chart.x, (double)(pointer.x - inside.x) / MAX(inside.width - 1, 1));
    const int64_t whole = llround(CLAMP(x, -9e18, 9e18));
    if (pointer.gesture == GESTURE_PRESS)
        timeline_go(t, v->chart.by_entry ? (uint64_t)MAX(whole - 1, 0) : entries_nearest(t->series, whole));
}

void histograms_build(struct view *view, struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_STYLE, "style"},
        {ACT_LEFT, "step", ACT_RIGHT},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_LOG_Y, "log"},
        {ACT_SEARCH, "search"},
        {ACT_CLIPPING, "tails"},
        {ACT_GO_TO, "go to"},
        {ACT_FULL, "full"},
        {ACT_NONE},
    };
    static const struct viewer_type type = {sizeof(struct histogram_view),
                                            {viewer_sync, draw, act, point, hints},
                                            {decode},
                                            KIND_HISTOGRAM,
                                            KIND_HISTOGRAM,
                                            "histograms"};
    struct histogram_view *const v = viewer_build(view, ui, &type);
    v->bins = USUAL_BINS;
}
