/* Turns what the user has chosen into the curves of a chart. */
#include "query/chart/curves.h"

#include "query/runs/run_state.h"
#include "query/runs/run_table.h"
#include "ui/scalars/scalars.h"

static void add_merged(name_list *out, const struct ui_state *ui, const struct tag_list *tags)
{
    for (int only_pinned = 1; only_pinned >= 0 && !out->len; only_pinned--)
        for (size_t i = 0; i < tags->rows.len && out->len < LINE_STYLES; i++)
            if (!only_pinned || map_get(&ui->settings.pinned, map_key(tags->rows.at[i]->tag)))
                VEC_PUSH(out, tags->rows.at[i]->tag);
}

void curves_gather(struct plot *plot, struct ui_state *ui, const struct name *tag, const struct tag_list *merging,
                   size_t most)
{
    const struct run_selection *const runs = &ui->runs;
    run_list shown = {0};
    name_list tags = {0};
    /* Where not all can be drawn, the live ones go first. */
    run_list finished = {0};
    VEC_EACH (i, &runs->listed) {
        const struct run *const run = runs->listed.at[i];
        run_list *const list = runs->listed.len <= most || run_is_live(run, ui->now) ? &shown : &finished;
        if (run_selection_is_shown(runs, run))
            VEC_PUSH(list, run);
    }
    VEC_EACH (i, &finished)
        VEC_PUSH(&shown, finished.at[i]);
    VEC_FREE(&finished);
    if (merging)
        add_merged(&tags, ui, merging);
    /* The selected tag is always there, and the others keep their line styles. */
    bool present = false;
    VEC_EACH (i, &tags)
        present = present || tags.at[i] == tag;
    tags.len -= !present && tags.len == LINE_STYLES;
    if (!present)
        VEC_PUSH(&tags, tag);
    plot->settings = ui->settings.plot;
    curves_choose(plot, &ui->plot_cache,
                  &(struct curve_choice){shown.at, shown.len, tags.at, tags.len, runs->selected, &runs->grouping, most,
                                         &runs->looks, runs->yardstick.baseline});
    plot->main_tag = tag;
    VEC_FREE(&shown);
    VEC_FREE(&tags);
}
