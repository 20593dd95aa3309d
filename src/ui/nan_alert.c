#include "ui/nan_alert.h"

#include "model/divergence.h"
#include "ui/term/terminal.h"

static void announce(struct ui_state *ui, const struct run *run)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    const struct series *earliest = NULL;
    struct point first = {0};
    for (size_t i = 0; i < scalars.len; i++) {
        const struct series *const s = scalars.at[i];
        if (!series_has_diverged(s))
            continue;
        const struct point point = series_point(s, MIN(s->stats.first_nonfinite_at, series_collapse_at(s)));
        if (!earliest || point.step < first.step) {
            earliest = s;
            first = point;
        }
    }
    if (earliest)
        ui_notify(ui, BAD, "%s: %s is %s at step %s", run_selection_label(&ui->runs, run)->text, earliest->tag->text,
                  human_exact(first.value).text, human_exact(number_i64(first.step)).text);
}

void nan_alert_sync(struct nan_alert *a, struct ui_state *ui)
{
    const struct run *newly_nan = NULL;
    for (size_t i = 0; a->divergences != ui->model->divergences && i < ui->model->runs.len; i++) {
        const struct run *const run = ui->model->runs.at[i];
        if (run->nonfinite && !map_get(&a->known, map_key(run->name))) {
            map_put_const(&a->known, map_key(run->name), run->name);
            newly_nan = run;
        }
    }
    if (newly_nan && a->armed) {
        announce(ui, newly_nan);
        terminal_bell();
    }
    a->divergences = ui->model->divergences;
    a->armed = ui->loaded;
}
