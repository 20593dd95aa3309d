#include "ui/panes/tag_list.h"

#include "query/chart/tag_order.h"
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
    if (t->first_kind == KIND_SCALAR)
        tag_families_find(&t->families, t->rows.at, t->rows.len, tags_put_in_order(t->rows.at, t->rows.len));
}

static size_t find_row(const struct tag_list *t, const struct name *tag)
{
    const struct series *const same =
        t->first_kind == KIND_SCALAR && t->rows.len ? run_scalars(t->rows.at[0]->run, tag) : NULL;
    VEC_EACH (i, &t->rows)
        if (t->rows.at[i]->tag == tag || t->rows.at[i] == same)
            return i;
    return leading_series(t->rows.at, t->rows.len);
}

static bool suits(const struct tag_list *t, const struct run *run)
{
    return run->kind_start[t->last_kind + 1] > run->kind_start[t->first_kind];
}

/* Selects the first run that has something to list, starting `skipped` runs past the selected one and wrapping around.
 * Often only a few runs have images or text, so a view opens on one that does, and skips the others. */
static bool select_suitable_run(const struct tag_list *t, size_t skipped, bool forward)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const size_t count = runs->listed.len;
    const size_t from = runs->selected ? run_selection_position(runs, runs->selected->name) : 0;
    /* Two passes: when a view opens, hidden runs are accepted only in the second. */
    for (size_t i = skipped; i < 2 * count; i++) {
        const struct run *const run = runs->listed.at[(from + (forward ? i : 2 * count - i)) % count];
        if (suits(t, run) && (skipped || i >= count || run_selection_is_shown(runs, run))) {
            run_selection_select(runs, run);
            return true;
        }
    }
    return false;
}

bool tag_list_suits_another_run(const struct tag_list *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    VEC_EACH (i, &runs->listed)
        if (runs->listed.at[i] != runs->selected && suits(t, runs->listed.at[i]))
            return true;
    return false;
}

static void sync(struct pane *p)
{
    struct tag_list *const t = (struct tag_list *)p;
    struct ui_state *const ui = p->ui;
    if (!t->opened && t->first_kind != KIND_SCALAR)
        t->opened = select_suitable_run(t, 0, true);
    const struct name **const wanted = &ui->settings.tags[t->first_kind];
    const uint64_t catalogue_version = ui->runs.selected ? ui->runs.selected->catalogue_version : 0;
    const bool stale = t->built_for_run != ui->runs.selected || t->catalogue_version != catalogue_version ||
                       t->filter_version != ui->tag_filter.field.version;
    if (stale)
        build(t, ui->runs.selected);
    if (stale || t->built_for_tag != *wanted) {
        t->position = find_row(t, *wanted);
        tag_lines_build(t);
    }
    t->selected = t->rows.len ? t->rows.at[t->position] : NULL;
    /* Once there is a curve to look at, tags that arrive later do not take its place. */
    if (!*wanted && t->selected && ui->loaded && chain_count(&t->selected->all) > 1)
        *wanted = t->selected->tag;
    t->built_for_run = ui->runs.selected;
    t->built_for_tag = *wanted;
    t->catalogue_version = catalogue_version;
    t->filter_version = ui->tag_filter.field.version;
}

static void select_row(struct tag_list *t, size_t row, bool as_family)
{
    struct view_settings *const settings = &t->pane.ui->settings;
    t->position = row;
    t->selected = t->rows.at[row];
    settings->tags[t->first_kind] = t->built_for_tag = t->selected->tag;
    settings->heat_map = t->first_kind == KIND_SCALAR ? as_family : settings->heat_map;
    tag_lines_build(t);
}

void tag_list_select(struct tag_list *t, size_t row)
{
    if (row < t->rows.len)
        select_row(t, row, false);
}

/* After the list's cursor has moved on from a line. */
static void select_line(struct tag_list *t, size_t from)
{
    /* A family that was unfolded only to show the selection stays unfolded when the cursor leaves it. */
    const struct tag_family *const left = tag_family_of(&t->families, t->position);
    if (t->lines.at[from].is_nested && tag_lines_can_fold(t))
        map_put_const(&t->pane.ui->settings.unfolded, map_key(left->name), left->name);
    const struct tag_line line = t->lines.at[t->list.cursor];
    const bool keeps_tag = line.is_heading && tag_family_of(&t->families, line.row) == left;
    select_row(t, keeps_tag ? t->position : line.row, line.is_heading);
}

void tag_list_set_instant(struct tag_list *t, const struct instant *at)
{
    struct ui_state *const ui = t->pane.ui;
    const bool moved = at ? !t->has_instant || at->x != t->instant.x : t->has_instant;
    t->has_instant = at != NULL;
    if (at && moved) {
        t->instant = *at;
        t->leader = t->selected->tag;
        t->leader_is_family = tag_list_family(t) != NULL;
    }
    const enum ranking_result result =
        tag_lines_are_ranked(t) ? ranking_update(&t->ranking, t->rows.at, t->rows.len, t->instant, ui->deadline)
                                : RANKING_SAME;
    t->is_ranking = result == RANKING_UNFINISHED;
    ui->unfinished = ui->unfinished || t->is_ranking;
    if (moved || result == RANKING_CHANGED)
        tag_lines_build(t);
}

static void draw_title(const struct tag_list *t, struct area title)
{
    const struct ui_state *const ui = t->pane.ui;
    pen_puts(&title, STRONG, " Tags ");
    if (ui->tag_filter.regex)
        pen_printf(&title, PLAIN, "%zu of %zu ", t->rows.len, t->unfiltered);
    field_draw_in_title(&ui->tag_filter.field, &title);
    if (t->has_instant && t->instant.by_time)
        pen_printf(&title, PLAIN, "· at %s ", human_time(t->instant.x, "%H:%M:%S").text);
    else if (t->has_instant)
        pen_printf(&title, PLAIN, "· at step %.0f ", t->instant.x);
    if (tag_lines_are_ranked(t) && t->rows.len > 2)
        pen_printf(&title, PLAIN, "· unusual first%s ", t->is_ranking ? "…" : "");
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
    tag_columns_heading(area_part(heading, 1, 0, heading.width - 2, 1), t);
    list_place(&t->list, inside);
    for (size_t i = t->list.top; i < list_end(&t->list); i++)
        tag_columns_row(list_row(&t->list, i), t, &t->lines.at[i]);
    list_highlight(&t->list, p->focused);
}

static bool toggle_fold(struct tag_list *t)
{
    const struct tag_line *const line = &t->lines.at[t->list.cursor];
    if (!line->is_heading || !tag_lines_can_fold(t))
        return false;
    const struct name *const name = tag_list_family(t)->name;
    map_put_const(&t->pane.ui->settings.unfolded, map_key(name), line->is_open ? NULL : name);
    tag_lines_build(t);
    return true;
}

/* A family is pinned whole. */
static void toggle_pins(struct tag_list *t)
{
    struct map *const pinned = &t->pane.ui->settings.pinned;
    const struct tag_family *const family = t->pane.absent ? NULL : tag_list_family(t);
    const struct series *const *const series = family ? &t->families.members.at[family->first] : &t->selected;
    const bool pins = !ui_pin_of(t->pane.ui, series[0]);
    for (size_t i = 0; i < (family ? family->count : 1); i++) {
        const struct name *const pin = pins ? series[i]->tag : ui_pin_of(t->pane.ui, series[i]);
        map_put_const(pinned, map_key(pin), pins ? pin : NULL);
    }
}

static bool act_on_scalars(struct tag_list *t, enum action action)
{
    struct ui_state *const ui = t->pane.ui;
    if (action == ACT_SELECT) {
        toggle_pins(t);
    } else if (action == ACT_STYLE && !t->pane.absent) {
        if (tag_family_of(&t->families, t->position))
            select_row(t, t->position, !ui->settings.heat_map);
        else
            ui_notify(ui, PLAIN, "A heat map needs %d tags that differ in a number, or share a folder",
                      SMALLEST_FAMILY);
    } else if (action == ACT_SORT) {
        ui->settings.tags_by_name = !ui->settings.tags_by_name;
        ui_notify(ui, PLAIN, "With the cursor placed, tags are listed %s",
                  ui->settings.tags_by_name ? "in their usual order" : "most unusual first");
        tag_lines_build(t);
    } else {
        return action == ACT_ENTER && toggle_fold(t);
    }
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct tag_list *const t = (struct tag_list *)p;
    if (ui_search(p->ui, &p->ui->tag_filter.field, action))
        return true;
    if ((action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN) && t->first_kind != KIND_SCALAR)
        return select_suitable_run(t, 1, action == ACT_NEXT_RUN);
    if (!t->selected)
        return false;
    const size_t from = t->list.cursor;
    if (list_act(&t->list, action))
        select_line(t, from);
    else if (action == ACT_COPY)
        ui_copy(p->ui, name_bytes(tag_list_family(t) ? tag_list_family(t)->name : t->selected->tag));
    else
        return t->first_kind == KIND_SCALAR ? act_on_scalars(t, action) : action == ACT_SELECT;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct tag_list *const t = (struct tag_list *)p;
    const size_t from = t->list.cursor;
    const enum list_touch touch = list_point(&t->list, pointer);
    if (touch == TOUCH_AGAIN)
        toggle_fold(t);
    else if (touch == TOUCH_MOVED)
        select_line(t, from);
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
        {ACT_NEXT_FINDING, "finding"},
        {ACT_SEARCH, "search"},
        {ACT_NEXT_PANE, "pane"},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_CONSOLE, "console"},
        {ACT_SMOOTH_MORE, "smooth", ACT_SMOOTH_LESS},
        {ACT_LOG_Y, "log"},
        {ACT_GRID, "grid"},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_LEFT, "cursor", ACT_RIGHT},
        {ACT_SELECT, "pin"},
        {ACT_DEFINE, "derive"},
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
