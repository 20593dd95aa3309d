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
    const struct link_status *const link = &host->link;
    const struct name *const told = map_get(&a->causes, map_key(host));
    if (link->cause && link->cause != told)
        ui_notify(ui, BAD, "%s: %s", host->name->text, link->cause->text);
    else if (told && !link->is_lost)
        ui_notify(ui, GOOD, "%s is back", host->name->text);
    map_put_const(&a->causes, map_key(host), link->cause || !link->is_lost ? link->cause : told);
    if (link->notice && !map_get(&a->known, map_key(link->notice))) {
        map_put_const(&a->known, map_key(link->notice), link->notice);
        ui_notify(ui, WARNING, "%s", link->notice->text);
    }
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
