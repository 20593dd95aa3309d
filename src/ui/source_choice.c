#include "ui/source_choice.h"

bool source_choice_is_stale(struct source_choice *c, const struct ui_state *ui, bool has_open)
{
    const struct name *const run = ui->runs.selected ? ui->runs.selected->name : NULL;
    const bool stale = c->catalogue_version != ui->model->catalogue_version || c->followed_run != run;
    c->settled = c->followed_run == run && (c->settled || (c->was_loaded && has_open));
    c->was_loaded = ui->loaded;
    c->catalogue_version = ui->model->catalogue_version;
    c->followed_run = run;
    return stale;
}

int source_choice_claim(const struct source_choice *c, struct source_id candidate, struct source_id open)
{
    const bool is_wanted = c->settled && open.path ? candidate.path == open.path : candidate.run == c->followed_run;
    return 2 * is_wanted + (candidate.run == open.run);
}
