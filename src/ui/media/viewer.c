#include "ui/media/viewer.h"

void *viewer_build(struct view *v, struct ui_state *ui, const struct viewer_type *type)
{
    struct viewer *const viewer = pane_create(type->size, &type->ops, ui);
    viewer->tags = tag_list_create(ui, type->first_kind, type->last_kind);
    viewer->cache = (struct entry_cache){.kind = &type->cache, .ui = ui};
    viewer->things = type->things;
    timeline_init(&viewer->timeline);
    browser_build(v, viewer->tags, &viewer->pane);
    return viewer;
}

void viewer_sync(struct pane *p)
{
    struct viewer *const v = (struct viewer *)p;
    timeline_sync(&v->timeline, v->tags->selected);
}

bool viewer_start_drawing(struct viewer *v, struct area *inside, struct area *title)
{
    *inside = draw_box(v->pane.area, v->pane.focused, title);
    entry_cache_start_frame(&v->cache);
    if (tag_list_explain_absence(v->tags, *inside, v->things))
        return false;
    const struct bytes tag = name_bytes(v->tags->selected->tag);
    pen_puts(title, PLAIN, " ");
    struct area place = area_take_left(title, MIN(text_width(tag), title->width * 2 / 3));
    pen_name(&place, STRONG, tag, NULL);
    pen_puts(title, PLAIN, " ");
    timeline_place(&v->timeline, inside);
    return true;
}

const struct cached_entry *viewer_current(struct viewer *v, struct entry_key key)
{
    key.ref = series_entry(v->timeline.series, v->timeline.index);
    const struct cached_entry *const p = entry_cache_get(&v->cache, v->tags->selected, &key);
    timeline_draw(&v->timeline, p ? &p->key.ref : &key.ref);
    return p;
}

void viewer_gather_runs(const struct viewer *v, struct peers *out)
{
    const struct run_selection *const runs = &v->pane.ui->runs;
    const struct series *const selected = v->tags->selected;
    size_t others = 0;
    out->len = out->left_out = 0;
    VEC_EACH (i, &runs->listed) {
        const struct run *const run = runs->listed.at[i];
        const struct series *const s = run_series(run, selected->tag, selected->kind);
        if (!s || (s != selected && !run_selection_is_shown(runs, run)))
            continue;
        if (s == selected || others++ < MOST_PEERS - 1)
            out->at[out->len++] = s;
        else
            out->left_out++;
    }
}
