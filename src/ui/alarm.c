#include "ui/alarm.h"

#include "ui/terminal.h"

static void announce(struct desk *desk, const struct run *run)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    const struct series *earliest = NULL;
    struct point first = {0};
    for (size_t i = 0; i < scalars.len; i++) {
        const struct series *const s = scalars.at[i];
        if (s->stats.nonfinite && (!earliest || series_point(s, s->stats.first_nonfinite_at).step < first.step)) {
            earliest = s;
            first = series_point(s, s->stats.first_nonfinite_at);
        }
    }
    if (earliest)
        desk_notify(desk, BAD, "%s: %s is %s at step %s", run->name->text, earliest->tag->text,
                    human_exact(first.value).text, human_exact(number_i64(first.step)).text);
}

void alarm_sync(struct alarm *a, struct desk *desk)
{
    const struct run *news = NULL;
    for (size_t i = 0; a->divergences != desk->model->divergences && i < desk->model->runs.len; i++) {
        const struct run *const run = desk->model->runs.at[i];
        if (run->nonfinite && !map_get(&a->known, map_key(run->name))) {
            map_put_const(&a->known, map_key(run->name), run->name);
            news = run;
        }
    }
    if (news && a->armed) {
        announce(desk, news);
        terminal_bell();
    }
    a->divergences = desk->model->divergences;
    a->armed = desk->loaded;
}
