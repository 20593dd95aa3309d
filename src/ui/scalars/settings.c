/* The keys that change how every chart is drawn. */
#include "ui/panes/group_menu.h"
#include "ui/scalars/scalars.h"

/* Where logs declare axes, those come after the clock, and steps are a choice of their own. */
static void next_axis(struct plot_settings *s, bool has_declared)
{
    const bool to_steps = s->x_tag || (has_declared && s->axis == X_STEP && !s->steps_chosen);
    s->axis = to_steps ? X_STEP : (enum x_measure)((s->axis + 1) % X_TAG);
    s->steps_chosen = to_steps && has_declared;
    s->x_tag = NULL;
}

static double next_smoothing(double weight, bool more)
{
    static const double stops[] = {0, 0.3, 0.6, 0.8, 0.9, 0.95, 0.99, MOST_SMOOTHING};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        const double stop = stops[more ? i : COUNT_OF(stops) - 1 - i];
        if (more ? stop > weight : stop < weight)
            return stop;
    }
    return weight;
}

static void toggle_split(struct ui_state *ui)
{
    bool has_parts = ui->settings.split;
    VEC_EACH (i, &ui->model->runs)
        has_parts = has_parts || ui->model->runs.at[i]->writers > 1 || ui->model->runs.at[i]->sources.len > 1;
    ui->settings.split = has_parts && !ui->settings.split;
    ui_notify(ui, PLAIN,
              !has_parts           ? "No run has several sources or writers"
              : ui->settings.split ? "Each source and each writer is a run"
                                   : "Each job is a run");
}

bool chart_settings_act(struct ui_state *ui, enum action action)
{
    static const char *const clippings[] = {
        [CLIP_DIVERGED] = "The y axis covers the healthy curves; arrows mark those that diverge",
        [CLIP_OUTLIERS] = "The y axis covers the middle 90% of the values; arrows mark the rest",
        [CLIP_NOTHING] = "The y axis covers every value",
    };
    struct plot_settings *const s = &ui->settings.plot;
    switch (action) {
    case ACT_SMOOTH_MORE:
    case ACT_SMOOTH_LESS:
        s->smoothing = next_smoothing(s->smoothing == AUTO_SMOOTHING ? ui->smoothing_shown : s->smoothing,
                                      action == ACT_SMOOTH_MORE);
        return true;
    case ACT_LOG_Y:
        s->log_y = !s->log_y;
        return true;
    case ACT_LOG_X:
        s->log_x = !s->log_x;
        return true;
    case ACT_X_AXIS:
        next_axis(s, ui->model->series_of_kind[KIND_X_TAG] > 0);
        return true;
    case ACT_PAIR:
        s->paired = !s->paired;
        return true;
    case ACT_BAND:
        s->band = (enum band)((s->band + 1) % BAND_COUNT);
        if (!ui->runs.grouping.rule)
            ui_notify(ui, PLAIN, "Bands are drawn around groups; G groups the runs");
        return true;
    case ACT_SPLIT:
        toggle_split(ui);
        return true;
    case ACT_GROUP:
        group_runs(ui, NULL);
        return true;
    case ACT_CLIPPING:
        s->clipping = (enum clipping)((s->clipping + !s->y_range.is_set) % CLIPPING_COUNT);
        s->y_range.is_set = false;
        ui_notify(ui, PLAIN, "%s", clippings[s->clipping]);
        return true;
    default:
        return false;
    }
}
