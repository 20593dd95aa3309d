/* Turns what the user has chosen into the curves of a chart. */
#include "query/chart/curves.h"

#include "query/runs/run_state.h"
#include "query/runs/run_table.h"
#include "ui/scalars/scalars.h"

/* As many as there are colours. */
enum { MOST_MERGED = 8 };

/* The pinned tags, or else the selected family's or the listed ones, and always the selected one. Returns how many
 * there was no room for. */
static size_t choose_merged(name_list *out, const struct ui_state *ui, const struct tag_list *tags)
{
    const struct tag_family *const family = tag_list_family(tags);
    size_t wanted = 0;
    bool present = false;
    for (int only_pinned = 1; only_pinned >= 0 && !wanted; only_pinned--) {
        VEC_EACH (i, &tags->rows) {
            const struct name *const tag = tags->rows.at[i]->tag;
            if (only_pinned ? !ui_pin_of(ui, tags->rows.at[i]) : family && tag_family_of(&tags->families, i) != family)
                continue;
            const bool selected = tag == tags->selected->tag;
            present = present || selected;
            if (++wanted <= MOST_MERGED)
                VEC_PUSH(out, tag);
            else if (selected)
                VEC_LAST(out) = tag;
        }
    }
    if (!present) {
        out->len -= out->len == MOST_MERGED;
        VEC_PUSH(out, tags->selected->tag);
    }
    return wanted + !present - out->len;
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
    const size_t tags_left_out = merging ? choose_merged(&tags, ui, merging) : 0;
    if (!merging)
        VEC_PUSH(&tags, tag);
    plot->settings = ui->settings.plot;
    curves_choose(plot,
                  &(struct curve_choice){shown.at, shown.len, tags.at, tags.len, runs->selected, &runs->grouping, most,
                                         &runs->looks, runs->basis.baseline},
                  ui->deadline);
    plot->main_tag = tag;
    plot->tags_left_out = tags_left_out;
    const struct seen_run *const seen = runs->selected ? last_visit_find(&ui->last_visit, runs->selected->name) : NULL;
    plot->has_last_visit = seen && seen->step < runs->selected->last_step;
    plot->last_visit = seen ? seen->step : 0;
    /* Of merged tags, it is the selected one that stands out. */
    for (size_t i = 0; plot->merged.len && i < plot->curves.len; i++)
        plot->curves.at[i].focused = plot->curves.at[i].focused && plot->curves.at[i].series->tag == tag;
    VEC_FREE(&shown);
    VEC_FREE(&tags);
}

void curves_gather_one(struct plot *plot, struct ui_state *ui, const struct series *s)
{
    const struct run *const run = s->run;
    plot->settings = (struct plot_settings){.axis = ui->settings.plot.axis,
                                            .log_x = ui->settings.plot.log_x,
                                            .log_y = ui->settings.plot.log_y,
                                            .steps_chosen = true};
    curves_choose(plot, &(struct curve_choice){&run, 1, &s->tag, 1, run, NULL, 1, &ui->runs.looks}, ui->deadline);
}
