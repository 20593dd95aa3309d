/* The PR view: the shown runs' precision-recall curves, overlaid, with a cursor at one threshold. */
#include "data/pr_curve.h"
#include "draw/pr_chart.h"
#include "ui/media/media.h"
#include "ui/media/viewer.h"

#define USUAL_THRESHOLD 0.5
enum { DEEPEST_ZOOM = 8, STRIDES = 20 };

struct pr_view {
    struct viewer viewer;
    struct pr_chart chart;
    struct pr_line lines[MOST_PEERS];
};

static void *decode(struct cached_entry *p, const struct logged_value values[2])
{
    struct pr_curve *const curve = ARENA_NEW(&p->arena, struct pr_curve, 1);
    return pr_curve_from_value(&values[0], &p->arena, curve, &p->error) ? curve : NULL;
}

static void sync(struct pane *pane)
{
    viewer_sync(pane);
    ((struct pr_view *)pane)->chart.len = 0;
}

/* Returns the selected line's entry, or NULL while it is being read. */
static const struct cached_entry *gather_lines(struct pr_view *v, const struct peers *peers)
{
    struct viewer *const viewer = &v->viewer;
    struct pr_chart *const c = &v->chart;
    const struct cached_entry *current = NULL;
    for (c->len = 0; c->len < peers->len; c->len++) {
        const struct series *const s = peers->at[c->len];
        const struct entry_key key = {timeline_entry_of(&viewer->timeline, s)};
        const bool selected = s == viewer->tags->selected;
        c->selected = selected ? c->len : c->selected;
        const struct cached_entry *const entry =
            selected ? viewer_current(viewer, key) : entry_cache_get(&viewer->cache, s, &key);
        current = selected ? entry : current;
        v->lines[c->len] = (struct pr_line){.curve = entry ? entry->content : NULL,
                                            .error = entry && !entry->content ? entry->error.text : NULL,
                                            .step = entry ? entry->key.ref.step : 0,
                                            .label = run_selection_label(&viewer->pane.ui->runs, s->run),
                                            .colour = run_selection_colour(&viewer->pane.ui->runs, s->run)};
    }
    return current;
}

static void draw(struct pane *pane)
{
    struct pr_view *const v = (struct pr_view *)pane;
    struct pr_chart *const c = &v->chart;
    struct area inside;
    struct area title;
    struct peers peers;
    if (!viewer_start_drawing(&v->viewer, &inside, &title))
        return;
    viewer_gather_runs(&v->viewer, &peers);
    const struct cached_entry *const current = gather_lines(v, &peers);
    const struct pr_curve *const curve = c->lines[c->selected].curve;
    const double threshold = curve ? curve->points[pr_curve_find(curve, c->threshold)].threshold : c->threshold;
    pen_printf(&title, PLAIN, "· threshold %s ", human_real(threshold, 3).text);
    pen_puts(&title, WARNING, c->zoom ? "· zoomed " : "");
    if (peers.left_out)
        pen_printf(&title, WARNING, "· %s not drawn ", human_plural(peers.left_out, "run").text);
    static const char axes[] = " precision ↑ recall → ";
    if (title.width > text_width(bytes_of(axes)))
        pen_right(&title, 0, FAINT, axes);
    if (c->len > 1 || !cached_entry_explain_absence(current, inside))
        pr_chart_draw(c, inside);
}

/* By one of the selected curve's thresholds, or by a stride of them. */
static void move_threshold(struct pr_chart *c, bool up, bool stride)
{
    const struct pr_curve *const curve = c->lines[c->selected].curve;
    if (!curve)
        return;
    const size_t from = pr_curve_find(curve, c->threshold);
    const size_t by = stride ? MAX(curve->len / STRIDES >> c->zoom, 1) : 1;
    c->threshold = curve->points[up ? MIN(from + by, curve->len - 1) : from - MIN(from, by)].threshold;
}

static bool act(struct pane *pane, enum action action)
{
    struct pr_view *const v = (struct pr_view *)pane;
    struct pr_chart *const c = &v->chart;
    if (!c->len)
        return false;
    if (action == ACT_UP || action == ACT_DOWN) {
        move_threshold(c, action == ACT_UP, false);
    } else if (action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT) {
        move_threshold(c, action == ACT_PAN_RIGHT, true);
    } else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT) {
        c->zoom = CLAMP(c->zoom + (action == ACT_ZOOM_IN ? 1 : -1), 0, DEEPEST_ZOOM);
    } else if (action == ACT_RESET) {
        c->zoom = 0;
        c->threshold = USUAL_THRESHOLD;
    } else {
        return timeline_act(&v->viewer.timeline, pane->ui, action);
    }
    return true;
}

static void point(struct pane *pane, struct pointer pointer)
{
    struct pr_view *const v = (struct pr_view *)pane;
    struct pr_chart *const c = &v->chart;
    if (!timeline_point(&v->viewer.timeline, pointer) && c->len && pointer.gesture == GESTURE_PRESS &&
        area_contains(c->inside, pointer.x, pointer.y))
        c->threshold = pr_chart_threshold_at(c, pointer.x, pointer.y);
}

void pr_curves_build(struct view *view, struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_PAN_LEFT, "threshold", ACT_PAN_RIGHT},
        {ACT_LEFT, "step", ACT_RIGHT},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_FULL, "full"},
        {ACT_SEARCH, "search"},
        {ACT_GO_TO, "go to"},
        {ACT_NONE},
    };
    static const struct viewer_type type = {
        sizeof(struct pr_view), {sync, draw, act, point, hints}, {decode}, KIND_PR_CURVE, KIND_PR_CURVE, "PR curves"};
    struct pr_view *const v = viewer_build(view, ui, &type);
    v->chart.lines = v->lines;
    v->chart.threshold = USUAL_THRESHOLD;
}
