#include "ui/panes/tag_list.h"

#include "query/runs/run_state.h"
#include "ui/panes/run_card.h"
#include "ui/panes/tag_columns.h"

static void build(struct tag_list *t, const struct run *run)
{
    enum { MEASURED = 2000 };
    struct regex_field *const filter = &t->pane.ui->tag_filter;
    t->rows.len = t->unfiltered = 0;
    t->tag_width = 0;
    for (enum series_kind kind = t->first_kind; run && kind <= t->last_kind; kind++) {
        const struct series_list list = run_series_of(run, kind);
        t->unfiltered += list.len;
        for (size_t i = 0; i < list.len; i++)
            if (regex_matches(filter->regex, name_bytes(list.at[i]->tag)))
                VEC_PUSH(&t->rows, list.at[i]);
    }
    for (size_t i = 0; i < t->rows.len; i += t->rows.len / MEASURED + 1) {
        const int width = text_width(name_bytes(t->rows.at[i]->tag));
        t->tag_width = MAX(t->tag_width, width);
    }
    regex_field_check(filter);
    list_resize(&t->list, t->rows.len);
}

static void find_cursor(struct tag_list *t, const struct name *tag)
{
    VEC_EACH (i, &t->rows) {
        if (t->rows.at[i]->tag == tag) {
            t->list.cursor = i;
            return;
        }
    }
    t->list.cursor = leading_series(t->rows.at, t->rows.len);
}

static bool suits(const struct tag_list *t, const struct run *run)
{
    return run->kind_start[t->last_kind + 1] > run->kind_start[t->first_kind];
}

/* Selects the first run that has something to list, going round from `skipped` runs past the selected one. Few runs
 * may have images or text, so a view opens on one that does, and passes over the others. */
static bool select_suitable_run(const struct tag_list *t, size_t skipped, bool forward)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const size_t count = runs->listed.len;
    const size_t from = runs->selected ? run_selection_position(runs, runs->selected->name) : 0;
    /* Twice round: on opening, a hidden run is the last resort. */
    for (size_t i = skipped; i < 2 * count; i++) {
        const struct run *const run = runs->listed.at[(from + (forward ? i : 2 * count - i)) % count];
        if (suits(t, run) && (skipped || i >= count || run_selection_is_shown(runs, run))) {
            run_selection_select(runs, run);
            return true;
        }
    }
    return false;
}

static void sync(struct pane *p)
{
    struct tag_list *const t = (struct tag_list *)p;
    struct ui_state *const ui = p->ui;
    if (!t->opened && t->first_kind != KIND_SCALAR)
        t->opened = select_suitable_run(t, 0, true);
    const struct name **const wanted = &ui->settings.tags[t->first_kind];
    const bool stale = t->built_for_run != ui->runs.selected || t->catalogue_version != ui->model->catalogue_version ||
                       t->filter_version != ui->tag_filter.field.version;
    if (stale)
        build(t, ui->runs.selected);
    if (stale || t->built_for_tag != *wanted)
        find_cursor(t, *wanted);
    t->selected = t->rows.len ? t->rows.at[t->list.cursor] : NULL;
    /* Once there is a curve to look at, tags that arrive later do not take its place. */
    if (!*wanted && t->selected && ui->loaded && chain_count(&t->selected->all) > 1)
        *wanted = t->selected->tag;
    t->built_for_run = ui->runs.selected;
    t->built_for_tag = *wanted;
    t->catalogue_version = ui->model->catalogue_version;
    t->filter_version = ui->tag_filter.field.version;
}

void tag_list_select(struct tag_list *t, size_t row)
{
    if (row >= t->rows.len)
        return;
    t->list.cursor = row;
    t->selected = t->rows.at[row];
    t->pane.ui->settings.tags[t->first_kind] = t->built_for_tag = t->selected->tag;
}

static void draw_title(const struct tag_list *t, struct area title)
{
    const struct ui_state *const ui = t->pane.ui;
    pen_puts(&title, STRONG, " Tags ");
    if (ui->tag_filter.regex)
        pen_printf(&title, PLAIN, "%zu of %zu ", t->rows.len, t->unfiltered);
    field_draw_in_title(&ui->tag_filter.field, &title);
    if (ui->runs.selected) {
        pen_puts(&title, PLAIN, "· ");
        title.width--;
        pen_run_heading(&title, ui, ui->runs.selected);
        title.width++;
        pen_puts(&title, PLAIN, " ");
        if (ui->runs.selected->writers > 1)
            pen_printf(&title, PLAIN, "· %u writers ", ui->runs.selected->writers);
    }
}

static void draw(struct pane *p)
{
    struct tag_list *const t = (struct tag_list *)p;
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    draw_title(t, title);
    const struct area heading = area_take_top(&inside, t->rows.len > 0);
    tag_columns_heading(area_part(heading, 1, 0, heading.width - 2, 1), t->first_kind, t->tag_width);
    list_place(&t->list, inside);
    for (size_t i = t->list.top; i < list_end(&t->list); i++)
        tag_columns_row(list_row(&t->list, i), p->ui, t->rows.at[i], t->tag_width);
    list_highlight(&t->list, p->focused);
}

static bool act(struct pane *p, enum action action)
{
    struct tag_list *const t = (struct tag_list *)p;
    struct map *const pinned = &p->ui->settings.pinned;
    if (ui_search(p->ui, &p->ui->tag_filter.field, action))
        return true;
    if ((action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN) && t->first_kind != KIND_SCALAR)
        return select_suitable_run(t, 1, action == ACT_NEXT_RUN);
    if (!t->selected)
        return false;
    const struct name *const tag = t->selected->tag;
    if (list_act(&t->list, action))
        tag_list_select(t, t->list.cursor);
    else if (action == ACT_COPY)
        ui_copy(p->ui, name_bytes(tag));
    else if (action == ACT_SELECT && t->first_kind == KIND_SCALAR)
        map_put_const(pinned, map_key(tag), map_get(pinned, map_key(tag)) ? NULL : tag);
    else
        return action == ACT_SELECT;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct tag_list *const t = (struct tag_list *)p;
    if (list_point(&t->list, pointer) != TOUCH_NONE)
        tag_list_select(t, t->list.cursor);
}

bool tag_list_explain_absence(const struct tag_list *t, struct area a, const char *things)
{
    const struct ui_state *const ui = t->pane.ui;
    const size_t *const counts = ui->model->series_of_kind;
    if (t->selected)
        return false;
    if (t->unfiltered)
        draw_message(a, PLAIN, "No tag matches /%s. Esc clears the search.", buffer_text(&ui->tag_filter.field.text));
    else if (!ui->loaded || counts[t->first_kind] + counts[t->last_kind] == 0)
        ui_draw_absence(ui, a, things);
    else if (ui->runs.selected)
        draw_message(a, PLAIN, "No %s in %s. Press ] for the next run.", things,
                     run_selection_label(&ui->runs, ui->runs.selected)->text);
    else
        draw_message(a, PLAIN, "No run matches the search. Esc clears it.");
    return true;
}

struct tag_list *tag_list_create(struct ui_state *ui, enum series_kind first_kind, enum series_kind last_kind)
{
    static const struct hint hints[] = {
        {ACT_SEARCH, "search"},
        {ACT_NEXT_PANE, "pane"},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_SMOOTH_MORE, "smooth", ACT_SMOOTH_LESS},
        {ACT_LOG_Y, "log"},
        {ACT_GRID, "grid"},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_LEFT, "cursor", ACT_RIGHT},
        {ACT_SELECT, "pin"},
        {ACT_FULL, "full"},
        {ACT_NONE},
    };
    static const struct pane_ops scalar_ops = {sync, draw, act, point, hints};
    static const struct pane_ops other_ops = {sync, draw, act, point, NULL};
    struct tag_list *const t = pane_create(sizeof *t, first_kind == KIND_SCALAR ? &scalar_ops : &other_ops, ui);
    t->first_kind = first_kind;
    t->last_kind = last_kind;
    return t;
}
