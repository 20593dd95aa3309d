#include "ui/runs/table.h"

#include "model/findings/findings.h"
#include "query/runs/hparam_roles.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"
#include "query/runs/table_metrics.h"
#include "ui/panes/group_menu.h"

enum { LEAST_SHARED_WIDTH = 16, MOST_UNVARIED = 8 };

static void add_column(struct table *t, enum field_kind kind, const struct name *name)
{
    struct run_field field = run_field_against(run_field_of(kind, name), t->pane.ui->runs.basis);
    if (run_field_is_metric(field) && kind != FIELD_MIN && kind != FIELD_MAX)
        field.higher_first = ui_higher_is_better(t->pane.ui, name);
    t->column = same_field(field, t->cursor_field) ? t->columns.len : t->column;
    t->settings->sort = same_field(field, t->settings->sort) ? field : t->settings->sort;
    VEC_PUSH(&t->columns, (struct table_column){.field = field});
}

/* The runs of a sweep have similar plans, so only some are checked. */
static bool has_time_left(const struct table *t)
{
    enum { MOST_ASKED = 64 };
    const struct ui_state *const ui = t->pane.ui;
    for (size_t i = 0, asked = 0; i < t->rows.runs.len && asked < MOST_ASKED; i++) {
        if (!run_is_live(t->rows.runs.at[i], ui->now))
            continue;
        if (run_progress(t->rows.runs.at[i], ui->runs.basis.planned_steps, ui->now).planned_steps)
            return true;
        asked++;
    }
    return false;
}

static bool has_findings(const struct table *t)
{
    VEC_EACH (i, &t->rows.runs)
        if (run_known_findings(t->rows.runs.at[i]).len)
            return true;
    return false;
}

/* The fields from `first` to `last`, if some run has them. */
static void add_usage(struct table *t, enum field_kind first, enum field_kind last)
{
    bool is_known = false;
    for (size_t i = 0; !is_known && i < t->rows.runs.len; i++) {
        const struct job_usage *const usage = &t->rows.runs.at[i]->job.writer->usage;
        is_known = first >= FIELD_GPU ? usage->gpus != 0 : usage->sampled_at > 0;
    }
    for (enum field_kind kind = first; is_known && kind <= last; kind++)
        add_column(t, kind, NULL);
}

static bool has_column(const struct table *t, struct run_field field)
{
    VEC_EACH (i, &t->columns)
        if (same_field(t->columns.at[i].field, field))
            return true;
    return false;
}

static void add_metric(struct table *t, size_t position)
{
    const struct name *const tag = t->settings->metrics.at[position];
    add_column(t, FIELD_LAST, tag);
    if (t->pane.ui->runs.basis.baseline)
        add_column(t, FIELD_DELTA, tag);
    add_column(t, FIELD_BEST, tag);
    /* The cursor starts on the first metric's best value, where sorting answers "which run is best?". */
    t->column = !t->cursor_field.kind && position == 0 ? t->columns.len - 1 : t->column;
}

static void add_hparams(struct table *t, bool bookkeeping)
{
    VEC_EACH (i, &t->hparams)
        if (hparam_is_bookkeeping(t->hparams.at[i]) == bookkeeping)
            add_column(t, FIELD_HPARAM, t->hparams.at[i]);
}

static void list_columns(struct table *t)
{
    /* Hyperparameters that differ go before a second metric, unless the user chose the metrics. */
    const size_t leading = t->settings->metrics_chosen ? t->settings->metrics.len : MIN(t->settings->metrics.len, 1);
    const struct run_field sort = t->settings->sort;
    t->columns.len = 0;
    add_column(t, FIELD_RUN, NULL);
    add_column(t, FIELD_STATE, NULL);
    if (has_findings(t) || sort.kind == FIELD_FINDINGS)
        add_column(t, FIELD_FINDINGS, NULL);
    t->pinned = t->columns.len;
    add_column(t, FIELD_STEP, NULL);
    add_column(t, FIELD_AGE, NULL);
    if (has_time_left(t))
        add_column(t, FIELD_SECONDS_LEFT, NULL);
    for (size_t i = 0; i < leading; i++)
        add_metric(t, i);
    add_usage(t, FIELD_GPU, FIELD_GPU_MEMORY);
    add_hparams(t, false);
    for (size_t i = leading; i < t->settings->metrics.len; i++)
        add_metric(t, i);
    add_column(t, FIELD_RATE, NULL);
    add_column(t, FIELD_DURATION, NULL);
    add_usage(t, FIELD_CPU, FIELD_MEMORY);
    add_hparams(t, true);
    /* These can be sorted by, though they have no column of their own. */
    if (sort.kind == FIELD_MIN || sort.kind == FIELD_MAX || sort.kind == FIELD_BEST_STEP ||
        sort.kind == FIELD_WRITERS || sort.kind == FIELD_TITLE || sort.kind == FIELD_PLANNED_STEPS ||
        (run_field_is_of_job(sort) && !has_column(t, sort)))
        add_column(t, sort.kind, sort.name);
    t->column = MIN(t->column, t->columns.len - 1);
}

/* Returns its position, or the length of the list. */
static size_t find_metric(const name_list *metrics, const struct name *tag)
{
    size_t at = 0;
    while (at < metrics->len && metrics->at[at] != tag)
        at++;
    return at;
}

static void list_metric_of_order(struct table_settings *settings)
{
    name_list *const metrics = &settings->metrics;
    if (!run_field_is_metric(settings->sort) || find_metric(metrics, settings->sort.name) < metrics->len)
        return;
    VEC_PUSH(metrics, NULL);
    memmove(metrics->at + 1, metrics->at, (metrics->len - 1) * sizeof(const struct name *));
    metrics->at[0] = settings->sort.name;
}

/* Applies --sort once the logs are loaded, and returns whether it did. */
static bool adopt_sort_key(struct table *t)
{
    struct ui_state *const ui = t->pane.ui;
    const char *const key = t->settings->sort_key;
    if (!key || !ui->loaded || t->sought_for == ui->model->catalogue_version)
        return false;
    const bool reversed = key[0] == '-';
    const struct run_field field = run_field_find(ui->model, bytes_of(key + reversed));
    if (!field.kind && !t->sought_for)
        ui_notify(ui, WARNING, "Not sorted: no column, hyperparameter or tag is named '%s'", key + reversed);
    if (field.kind == FIELD_DELTA && !ui->settings.runs.baseline)
        ui_notify(ui, WARNING, "Not sorted: %s needs a baseline, which D pins", key + reversed);
    t->sought_for = ui->model->catalogue_version;
    if (!field.kind)
        return false;
    t->settings->sort = t->cursor_field = field;
    t->settings->reversed = reversed;
    t->settings->sort_key = NULL;
    t->built_for = 0;
    list_metric_of_order(t->settings);
    return true;
}

/* The usual metrics must not repeat the one that is sorted by under another spelling. */
static void spell_like_order(struct table *t)
{
    const struct run_field sort = t->settings->sort;
    const struct model *const m = t->pane.ui->model;
    for (size_t i = 0; run_field_is_metric(sort) && i < t->settings->metrics.len; i++)
        if (metric_id(m, t->settings->metrics.at[i]) == metric_id(m, sort.name))
            t->settings->metrics.at[i] = sort.name;
}

static void build(struct table *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    run_table_build(&t->rows, runs->listed.at, runs->listed.len, &runs->grouping, true);
    const size_t varying = run_table_hparams(&t->rows, !t->settings->all_hparams, &t->hparams);
    /* A run of another framework brings hundreds that the others lack. */
    if (!t->settings->all_hparams)
        t->hparams.len = MIN(t->hparams.len, varying + MOST_UNVARIED);
    if (!t->settings->metrics_chosen && t->rows.runs.len) {
        t->settings->metrics.len = 0;
        run_table_metrics(&t->rows, &t->settings->metrics);
        spell_like_order(t);
        list_metric_of_order(t->settings);
    }
    t->name_width = 0;
    VEC_EACH (i, &t->rows.rows) {
        const int width = text_width(name_bytes(label_set_get(table_labels(t), t->rows.rows.at[i].name, LABEL_FULL)));
        t->name_width = MAX(t->name_width, width);
    }
    list_resize(&t->list, t->rows.rows.len);
    t->built_for = runs->version;
    t->sorted_for = 0;
}

/* As in the chart, a group's figures are those of its shown runs, unless it has none. */
static void set_hidden_aside(struct table *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    for (size_t i = 0; runs->grouping.rule && i < t->rows.rows.len; i++) {
        struct run_row *const row = &t->rows.rows.at[i];
        const struct run **const members = t->rows.runs.at + (row->runs - t->rows.runs.at);
        const size_t all = row->count + row->hidden;
        size_t shown = 0;
        for (size_t j = 0; j < all; j++) {
            const struct run *const run = members[j];
            if (run_selection_is_shown(runs, run)) {
                members[j] = members[shown];
                members[shown++] = run;
            }
        }
        t->sorted_for = row->count == (shown ? shown : all) ? t->sorted_for : 0;
        row->count = shown ? shown : all;
        row->hidden = all - row->count;
    }
}

static void find_selected(struct table *t)
{
    const struct run *selected = t->pane.ui->runs.selected;
    selected = selected && selected->relations.is_hparams_run ? selected->relations.above : selected;
    VEC_EACH (i, &t->rows.rows)
        for (size_t j = 0; j < t->rows.rows.at[i].count + t->rows.rows.at[i].hidden; j++)
            t->list.cursor = t->rows.rows.at[i].runs[j] == selected ? i : t->list.cursor;
}

static void sync(struct pane *p)
{
    struct table *const t = (struct table *)p;
    struct ui_state *const ui = p->ui;
    const bool adopted = adopt_sort_key(t);
    const struct run_field sort = t->settings->sort;
    if (t->built_for != ui->runs.version)
        build(t);
    list_columns(t);
    set_hidden_aside(t);
    t->settings->sort.basis = ui->runs.basis;
    if (t->sorted_for != ui->model->version || sort.higher_first != t->settings->sort.higher_first)
        run_table_sort(&t->rows, t->settings->sort, t->settings->reversed, ui->now);
    t->sorted_for = ui->model->version;
    if (adopted && !ui->settings.runs.wanted && t->rows.rows.len)
        run_selection_select(&ui->runs, t->rows.rows.at[0].runs[0]);
    find_selected(t);
    const struct run_field field = t->columns.at[t->column].field;
    t->subject.tag = run_field_is_metric(field) ? field.name
                     : t->settings->metrics.len ? t->settings->metrics.at[0]
                                                : NULL;
    t->metric = run_field_is_metric(field) ? field
                : !t->subject.tag
                    ? (struct run_field){0}
                    : (struct run_field){FIELD_BEST, t->subject.tag, ui_higher_is_better(ui, t->subject.tag)};
}

static void draw_title(const struct table *t, struct area title)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    const size_t shown = run_selection_count_shown(runs, t->rows.runs.at, t->rows.runs.len);
    struct buffer how = {0};
    pen_printf(&title, STRONG, " %s ", human_plural(t->rows.runs.len, "run").text);
    field_draw_in_title(&runs->search, &title);
    if (t->rows.runs.len < runs->listed.len)
        pen_printf(&title, FAINT, "(and %zu that they include) ", runs->listed.len - t->rows.runs.len);
    if (shown < t->rows.runs.len)
        pen_printf(&title, PLAIN, "· %s shown ", human_grouped(shown).text);
    if (runs->basis.baseline)
        pen_printf(&title, PLAIN, "· Δ from %s ", run_selection_label(runs, runs->basis.baseline)->text);
    grouping_describe(&how, &runs->grouping);
    if (how.len)
        pen_printf(&title, PLAIN, "· %s by %s ", human_plural(t->rows.rows.len, "group").text, buffer_text(&how));
    buffer_free(&how);
    const struct name *const shared = table_labels(t)->short_names.shared;
    if (shared && title.width > LEAST_SHARED_WIDTH) {
        pen_puts(&title, FAINT, "· ");
        title.width--;
        pen_name(&title, FAINT, name_bytes(shared), NULL);
        title.width++;
        pen_puts(&title, FAINT, " ");
    }
}

static void draw(struct pane *p)
{
    struct table *const t = (struct table *)p;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    draw_title(t, title);
    if (t->rows.rows.len)
        table_draw_rows(t, inside);
    else if (p->ui->model->runs.len)
        draw_message(inside, PLAIN, "No run matches.");
    else
        ui_draw_absence(p->ui, inside, "runs");
}

static void toggle_metric(struct menu *m, size_t item)
{
    struct table *const t = m->owner;
    struct menu_item *const chosen = &m->items.at[item];
    size_t kept = 0;
    VEC_EACH (i, &t->settings->metrics)
        if (t->settings->metrics.at[i] != chosen->label)
            t->settings->metrics.at[kept++] = t->settings->metrics.at[i];
    t->settings->metrics.len = kept;
    t->settings->metrics_chosen = true;
    chosen->ticked = !chosen->ticked;
    if (chosen->ticked) {
        VEC_PUSH(&t->settings->metrics, chosen->label);
        t->cursor_field = (struct run_field){FIELD_BEST, chosen->label, false};
    }
}

static int compare_items(const void *a, const void *b)
{
    return name_compare(((const struct menu_item *)a)->label, ((const struct menu_item *)b)->label);
}

static void offer_metrics(struct table *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    struct menu *const m = t->metric_menu;
    struct map seen = {0};
    struct map chosen = {0};
    name_list tags = {0};
    m->items.len = 0;
    VEC_EACH (i, &t->settings->metrics) {
        VEC_PUSH(&m->items, (struct menu_item){t->settings->metrics.at[i], true});
        VEC_EACH (j, &runs->listed)
            map_put(&chosen, map_key(run_scalars(runs->listed.at[j], t->settings->metrics.at[i])), t);
    }
    VEC_EACH (i, &runs->listed) {
        const struct series_list scalars = run_series_of(runs->listed.at[i], KIND_SCALAR);
        for (size_t j = 0; j < scalars.len; j++) {
            if (map_get(&seen, map_key(scalars.at[j]->tag)) || map_get(&chosen, map_key(scalars.at[j])))
                continue;
            VEC_PUSH(&tags, scalars.at[j]->tag);
            map_put(&seen, map_key(scalars.at[j]->tag), t);
        }
    }
    metrics_keep_distinct(&tags, runs->listed.at, runs->listed.len);
    VEC_EACH (i, &tags)
        VEC_PUSH(&m->items, (struct menu_item){tags.at[i], false});
    map_free(&seen);
    map_free(&chosen);
    VEC_FREE(&tags);
    VEC_SORT(&m->items, compare_items);
    menu_open(m, 0);
}

static void follow_cursor(struct table *t)
{
    run_selection_select(&t->pane.ui->runs, t->rows.rows.at[t->list.cursor].runs[0]);
}

static void move_to_column(struct table *t, size_t column)
{
    t->column = column;
    t->cursor_field = t->columns.at[column].field;
}

/* The cursor goes to the top row, which is what the user sorted to see. */
static void sort_by_column(struct table *t)
{
    const struct run_field field = t->columns.at[t->column].field;
    t->settings->reversed = same_field(field, t->settings->sort) && !t->settings->reversed;
    t->settings->sort = field;
    t->settings->sort_key = NULL;
    run_table_sort(&t->rows, t->settings->sort, t->settings->reversed, t->pane.ui->now);
    t->list.cursor = 0;
    if (run_field_is_metric(field))
        t->pane.ui->settings.tags[KIND_SCALAR] = field.name;
    follow_cursor(t);
}

static void show_top(struct table *t)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const struct run_field field = t->columns.at[t->column].field;
    if (t->settings->sort.kind == FIELD_RUN && run_field_is_metric(field))
        sort_by_column(t);
    run_selection_show_all(runs, false);
    for (size_t i = 0; i < MIN(t->rows.rows.len, TOP_ROWS); i++)
        for (size_t j = 0; j < t->rows.rows.at[i].count; j++)
            run_selection_show(runs, t->rows.rows.at[i].runs[j], true);
    ui_notify(t->pane.ui, PLAIN, "Only the top rows are charted; a shows all");
}

static bool act_on_row(struct table *t, enum action action)
{
    struct ui_state *const ui = t->pane.ui;
    const struct run_row *const row = &t->rows.rows.at[t->list.cursor];
    if (action == ACT_SELECT) {
        run_selection_toggle(&ui->runs, row->runs, row->count + row->hidden);
    } else if (action == ACT_ISOLATE) {
        run_selection_isolate(&ui->runs, row->runs, row->count + row->hidden);
    } else if (action == ACT_SHOW_ALL) {
        run_selection_show_all(&ui->runs, true);
    } else if (action == ACT_COPY) {
        ui_copy(ui, name_bytes(row->name));
    } else if (action == ACT_ENTER) {
        follow_cursor(t);
        ui->settings.tags[KIND_SCALAR] = t->subject.tag;
        ui->requested = ACT_VIEW_SCALARS;
    } else {
        return false;
    }
    return true;
}

static bool act_on_column(struct table *t, enum action action)
{
    const struct run_field field = t->columns.at[t->column].field;
    if (action == ACT_LEFT && t->pane.focused) {
        move_to_column(t, t->column - (t->column > 0));
    } else if (action == ACT_RIGHT && t->pane.focused) {
        move_to_column(t, MIN(t->column + 1, t->columns.len - 1));
    } else if (action == ACT_SORT) {
        sort_by_column(t);
    } else if (action == ACT_TOP) {
        show_top(t);
    } else if (action == ACT_FLIP && t->subject.tag) {
        ui_flip(t->pane.ui, t->subject.tag);
    } else if (action == ACT_GROUP && field.kind == FIELD_HPARAM) {
        group_runs(t->pane.ui, field.name);
    } else if (action == ACT_METRICS) {
        offer_metrics(t);
    } else if (action == ACT_ALL_HPARAMS && t->pane.ui->model->series_of_kind[KIND_HPARAMS]) {
        t->settings->all_hparams = !t->settings->all_hparams;
        t->built_for = 0;
        ui_notify(t->pane.ui, PLAIN, "Listing %s",
                  t->settings->all_hparams ? "every hyperparameter" : "the hyperparameters that differ");
    } else {
        return false;
    }
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct table *const t = (struct table *)p;
    if (ui_search(p->ui, &p->ui->runs.search, action))
        return true;
    if (!t->rows.rows.len)
        return false;
    const bool steps = action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN;
    if ((p->focused || steps) && list_act(&t->list, !steps ? action : action == ACT_NEXT_RUN ? ACT_DOWN : ACT_UP)) {
        follow_cursor(t);
        return true;
    }
    return act_on_row(t, action) || act_on_column(t, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    struct table *const t = (struct table *)p;
    if (!t->rows.rows.len)
        return;
    for (size_t i = 0; pointer.gesture == GESTURE_PRESS && i < t->columns.len; i++)
        if (pointer.x >= t->columns.at[i].x && pointer.x < t->columns.at[i].x + t->columns.at[i].width)
            move_to_column(t, i);
    if (pointer.gesture == GESTURE_PRESS && pointer.y < t->list.area.y) {
        sort_by_column(t);
        return;
    }
    const enum list_touch touch = list_point(&t->list, pointer);
    if (touch == TOUCH_AGAIN && t->column == 0)
        act_on_row(t, ACT_SELECT);
    if (touch != TOUCH_NONE)
        follow_cursor(t);
}

struct table *table_create(struct ui_state *ui)
{
    static const struct hint hints[] = {{ACT_SEARCH, "filter"},
                                        {ACT_LEFT, "column", ACT_RIGHT},
                                        {ACT_SORT, "sort"},
                                        {ACT_TOP, "top 5"},
                                        {ACT_GROUP, "group"},
                                        {ACT_DIFF, "baseline"},
                                        {ACT_STYLE, "effects"},
                                        {ACT_OVERVIEW, "details"},
                                        {ACT_METRICS, "metrics"},
                                        {ACT_SELECT, "show/hide"},
                                        {ACT_PAIR, "validation"},
                                        {ACT_FLIP, "flip best"},
                                        {ACT_ALL_HPARAMS, "all hparams"},
                                        {ACT_ENTER, "chart"},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct table *const t = pane_create(sizeof *t, &ops, ui);
    t->settings = &ui->settings.table;
    t->metric_menu = menu_create(ui, "Metrics", true, toggle_metric, t);
    return t;
}
