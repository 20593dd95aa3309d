#include "ui/diagnosing.h"

#include "base/clock.h"
#include "model/findings/findings.h"

#define SLICE_SECONDS 0.003

void diagnosing_continue(struct diagnosing *d, struct ui_state *ui)
{
    const struct model *const m = ui->model;
    /* Half of a log would mislead. */
    if (!ui->loaded)
        return;
    const double deadline = clock_steady() + SLICE_SECONDS;
    if (ui->runs.selected)
        run_findings(ui->runs.selected);
    if (!d->left && d->model_version != m->version) {
        d->left = m->runs.len;
        d->model_version = m->version;
    }
    for (bool in_time = true; in_time && d->left && m->runs.len; d->left--) {
        const struct run *const run = m->runs.at[d->next++ % m->runs.len];
        if (run_findings_are_ready(run))
            continue;
        run_findings(run);
        in_time = clock_steady() < deadline;
    }
    d->left = m->runs.len ? d->left : 0;
    d->has_seen_all = d->has_seen_all || !d->left;
    ui->unfinished = ui->unfinished || d->left;
}
