#include "ui/alerts.h"

#include "model/nan_verdict.h"
#include "query/runs/job_text.h"
#include "ui/term/terminal.h"

static void announce(struct ui_state *ui, const struct run *run)
{
    const struct series *const s = run_first_fatal_nan(run);
    const struct point first = series_point(s, series_nan_verdict(s).first_at);
    ui_notify(ui, BAD, "%s: %s is %s at step %s", run_selection_label(&ui->runs, run)->text, s->tag->text,
              human_exact(first.value).text, human_exact(number_i64(first.step)).text);
}

static void warn_of_time_limit(struct alerts *a, struct ui_state *ui)
{
    VEC_EACH (i, &ui->model->runs) {
        const struct run *const run = ui->model->runs.at[i];
        if (!run->job.id || map_get(&a->warned, map_key(run->job.id)))
            continue;
        const struct error warning = time_limit_warning(run, ui->runs.basis.planned_steps, ui->now);
        if (warning.text[0]) {
            map_put_const(&a->warned, map_key(run->job.id), run->job.id);
            ui_notify(ui, WARNING, "%s %s", run_selection_label(&ui->runs, run)->text, warning.text);
        }
    }
}

static void tell_of_host(struct alerts *a, struct ui_state *ui, const struct host *host)
{
    struct error text;
    for (enum host_event event; (event = host_news_next(&a->hosts, host, &text));)
        ui_notify(ui, event == HOST_IS_LOST ? BAD : event == HOST_IS_BACK ? GOOD : WARNING, "%s", text.text);
}

void alerts_sync(struct alerts *a, struct ui_state *ui)
{
    const struct run *newly_nan = NULL;
    warn_of_time_limit(a, ui);
    VEC_EACH (i, &ui->model->hosts)
        tell_of_host(a, ui, ui->model->hosts.at[i]);
    for (size_t i = 0; a->nan_runs_seen != ui->model->nan_runs_seen && i < ui->model->runs.len; i++) {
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
    a->nan_runs_seen = ui->model->nan_runs_seen;
    a->armed = ui->loaded;
}
