/* The keys that send a chart's cursor to a point of interest. */
#include "analysis/spike.h"
#include "query/runs/finding_text.h"
#include "query/runs/metric.h"
#include "query/runs/run_field.h"
#include "ui/scalars/chart_pane.h"

/* The focused curve, or if that is a group, its focused or its leading run. */
static const struct curve *focused_run(const struct chart_pane *c)
{
    const struct curve *const focus = plot_focus(&c->plot);
    for (size_t i = 0; i < focus->member_count; i++)
        if (c->plot.members.at[focus->first_member + i].focused)
            return &c->plot.members.at[focus->first_member + i];
    return focus;
}

static void cursor_to(struct chart_pane *c, const struct curve *curve, uint64_t index)
{
    viewport_put_cursor(&c->viewport, &c->plot, curve_x(curve, index));
}

bool chart_continue_jump(struct chart_pane *c)
{
    struct ui_state *const ui = c->pane.ui;
    const struct curve *const curve = focused_run(c);
    const bool forward = c->seeking == ACT_NEXT_MATCH;
    uint64_t index;
    if (!isnan(c->wanted_step) &&
        x_axis_seek((struct x_axis){0}, curve->points, c->wanted_step, SEEK_NEAREST, &index)) {
        c->wanted_step = NAN;
        cursor_to(c, curve, index);
        return true;
    }
    if (!c->seeking)
        return false;
    c->sought_to = MIN(c->sought_to, chain_count(curve->points) - 1);
    const enum spike_result result = spike_seek(curve->points, forward, ui->deadline, &c->sought_to);
    ui->unfinished = true;
    c->seeking = result == SPIKE_UNFINISHED ? c->seeking : ACT_NONE;
    if (result == SPIKE_NONE)
        ui_notify(ui, PLAIN, "No %s spike in %s", forward ? "further" : "earlier",
                  run_selection_label(&ui->runs, curve->series->run)->text);
    if (result == SPIKE_FOUND)
        cursor_to(c, curve, c->sought_to);
    if (result == SPIKE_FOUND && c->plot.members.len)
        ui_notify(ui, PLAIN, "A spike in %s", run_selection_label(&ui->runs, curve->series->run)->text);
    return result == SPIKE_FOUND;
}

/* The focused run's curve if it has a NaN or an Inf; with `of_any`, else the one that has the earliest. */
static const struct curve *find_nonfinite(const struct chart_pane *c, bool of_any)
{
    const struct curve *const runs = c->plot.members.len ? c->plot.members.at : c->plot.curves.at;
    const struct curve *found = NULL;
    if (focused_run(c)->series->stats.nonfinite)
        return focused_run(c);
    for (size_t i = 0; of_any && i < MAX(c->plot.members.len, c->plot.curves.len); i++) {
        const struct series_stats *const stats = &runs[i].series->stats;
        if (stats->nonfinite && (!found || curve_x(&runs[i], stats->first_nonfinite_at) <
                                               curve_x(found, found->series->stats.first_nonfinite_at)))
            found = &runs[i];
    }
    return found;
}

static void go_to_nonfinite(struct chart_pane *c, const struct curve *found)
{
    const struct point point = series_point(found->series, found->series->stats.first_nonfinite_at);
    cursor_to(c, found, found->series->stats.first_nonfinite_at);
    run_selection_select(&c->pane.ui->runs, found->series->run);
    ui_notify(c->pane.ui, WARNING, "%s: %s at step %s",
              run_selection_label(&c->pane.ui->runs, found->series->run)->text, human_exact(point.value).text,
              human_exact(number_i64(point.step)).text);
}

static void go_to_finding(struct chart_pane *c, const struct run *run, const struct finding *f)
{
    struct ui_state *const ui = c->pane.ui;
    struct buffer detail = {0};
    finding_put_detail(&detail, run, f);
    ui_notify(ui, WARNING, "%s", buffer_text(&detail));
    buffer_free(&detail);
    run_selection_select(&ui->runs, run);
    if (c->subject->tags && f->kind != FINDING_SLOWDOWN) {
        ui->settings.tags[KIND_SCALAR] = f->tag;
        ui->settings.heat_map = false;
    }
    c->wanted_step = (double)f->step;
}

/* The next shown run that has findings, which may be the selected one again; NULL if none has. */
static const struct run *next_with_findings(const struct run_selection *runs)
{
    const size_t from = run_selection_position(runs, runs->selected->name);
    for (size_t i = 1; i <= runs->listed.len; i++) {
        const struct run *const run = runs->listed.at[(from + i) % runs->listed.len];
        if (run_known_findings(run).len && run_selection_is_shown(runs, run))
            return run;
    }
    return NULL;
}

/* Goes through the selected run's first NaN and its findings, and then on to the next run that has some. */
static void jump_to_trouble(struct chart_pane *c)
{
    const struct run_selection *const runs = &c->pane.ui->runs;
    const struct finding_list own = run_known_findings(runs->selected);
    const struct run *const next = next_with_findings(runs);
    const size_t done = c->troubled_run == runs->selected->name && c->viewport.has_cursor ? c->troubles_shown : 0;
    const struct curve *const nonfinite = find_nonfinite(c, !own.len && !done);
    /* A NaN is a finding too, if the loss ends in it. */
    const size_t count = (nonfinite != NULL) + own.len;
    const size_t position = done + (nonfinite && done == 1 && own.len && isnan(own.at[0].after));
    c->troubles_shown = position < count ? position + 1 : 1;
    if (nonfinite && (!position || !next))
        go_to_nonfinite(c, nonfinite);
    else if (position < count)
        go_to_finding(c, runs->selected, &own.at[position - (nonfinite != NULL)]);
    else if (next)
        go_to_finding(c, next, run_known_findings(next).at);
    else
        ui_notify(c->pane.ui, PLAIN, "No findings, and every value in this chart is finite");
    c->troubled_run = runs->selected->name;
}

/* A mean exists only as it is drawn, so this finds the best in view. */
static void jump_to_best_mean(struct chart_pane *c, const struct curve *group)
{
    const bool highest = ui_higher_is_better(c->pane.ui, group->series->tag);
    const strokes *const mean = curve_line(group);
    const struct stroke *best = NULL;
    VEC_EACH (i, mean)
        if (!best || (highest ? mean->at[i].first > best->first : mean->at[i].first < best->first))
            best = &mean->at[i];
    if (!best)
        return;
    viewport_place_cursor(&c->viewport, &c->plot, scale_value(&c->plot.x, best->column / (c->plot.columns - 1.0)));
    ui_notify(c->pane.ui, PLAIN, "%s: the %s mean in view, as drawn (d flips)", group->label->text,
              highest ? "highest" : "lowest");
}

static void jump_to_best(struct chart_pane *c)
{
    const struct curve *const curve = focused_run(c);
    /* Use the series of all the run's writers, unless the x axis is another tag. */
    const struct series *const s =
        c->plot.axis == X_TAG ? curve->series : run_series(curve->series->run, curve->series->tag, KIND_SCALAR);
    const bool highest = ui_higher_is_better(c->pane.ui, s->tag);
    if (metric_best_at(s, highest) == NO_POINT)
        return;
    const struct point point = series_point(s, metric_best_at(s, highest));
    viewport_put_cursor(&c->viewport, &c->plot, x_axis_place(curve->x_axis, point.step, point.wall_time));
    ui_notify(c->pane.ui, PLAIN, "%s: %s %s at step %s (d flips)", run_selection_label(&c->pane.ui->runs, s->run)->text,
              highest ? "highest" : "lowest", human_exact(point.value).text, human_exact(number_i64(point.step)).text);
}

bool chart_jump(struct chart_pane *c, enum action action)
{
    if (action == ACT_BEST && c->plot.members.len) {
        jump_to_best_mean(c, plot_focus(&c->plot));
    } else if (action == ACT_BEST) {
        jump_to_best(c);
    } else if (action == ACT_NEXT_FINDING) {
        jump_to_trouble(c);
    } else if (action == ACT_FLIP) {
        ui_flip(c->pane.ui, c->plot.main_tag);
    } else if (action == ACT_GO_TO) {
        field_clear(&c->step_field);
        c->pane.ui->editing = &c->step_field;
    } else if (action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH) {
        const struct curve *const curve = focused_run(c);
        c->seeking = action;
        c->sought_to = action == ACT_NEXT_MATCH ? 0 : UINT64_MAX;
        if (c->viewport.has_cursor)
            x_axis_seek(curve->x_axis, curve->points, c->viewport.cursor, SEEK_NEAREST, &c->sought_to);
    } else {
        return false;
    }
    return true;
}

static bool parse_step(struct field *f, struct error *err)
{
    struct chart_pane *const c = f->owner;
    char *end;
    const double step = strtod(buffer_text(&f->text), &end);
    c->wanted_step = f->text.len && !*end ? step : (double)NAN;
    return !*end || FAIL(err, "not a number");
}

void chart_jumps_init(struct chart_pane *c)
{
    c->step_field = (struct field){.label = "Go to step", .is_number = true, .apply = parse_step, .owner = c};
    c->wanted_step = NAN;
}
