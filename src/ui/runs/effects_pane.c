/* The hyperparameters, by how much of the table's metric each explains. */
#include "base/human.h"
#include "query/runs/effects.h"
#include "ui/panes/group_menu.h"
#include "ui/runs/table.h"

#include <math.h>

enum { WIDE_SCREEN = 150, RUNS_WORTH_SHOWING = 6 };
enum { WIDEST_NAME = 24, BAR_WIDTH = 10, SHARE_WIDTH = 5, WIDEST_VALUE = 16 };

struct effects_pane {
    struct pane pane;
    struct table *table;
    struct pane *chart;
    struct list list;
    struct effects shown, next; /* the former stays on screen while the latter is worked out */
    bool working;
    uint64_t runs_version, model_version;
};

static bool same_metric(struct run_field a, struct run_field b)
{
    return same_field(a, b) && a.higher_first == b.higher_first;
}

static void work(struct effects_pane *e)
{
    struct ui_state *const ui = e->pane.ui;
    const struct table *const t = e->table;
    const struct run_field metric = e->working ? e->next.metric : e->shown.metric;
    /* New points do not restart a computation in progress, or on a busy sweep it would never finish. */
    if (e->runs_version != ui->runs.version || !same_metric(metric, t->metric) ||
        (!e->working && e->model_version != ui->model->version)) {
        name_list differing = {0};
        if (t->settings->all_hparams)
            run_table_hparams(&t->rows, true, &differing);
        effects_start(&e->next, &t->rows, t->settings->all_hparams ? &differing : &t->hparams, t->metric, ui->now);
        VEC_FREE(&differing);
        e->runs_version = ui->runs.version;
        e->model_version = ui->model->version;
        e->working = true;
    }
    if (e->working && effects_continue(&e->next, ui->deadline)) {
        const struct effects old = e->shown;
        e->shown = e->next;
        e->next = old;
        e->working = false;
    }
    ui->unfinished = ui->unfinished || e->working;
    list_resize(&e->list, e->shown.runs ? e->shown.ranked.len : 0);
}

/* Unasked, it shows only an effect that is more than chance. */
static void sync(struct pane *p)
{
    struct effects_pane *const e = (struct effects_pane *)p;
    const struct table *const t = e->table;
    const bool asked = t->settings->effects;
    const bool has_metric = t->metric.kind && t->rows.rows.len;
    const bool may_show = has_metric && t->rows.runs.len >= RUNS_WORTH_SHOWING && p->area.canvas->width >= WIDE_SCREEN;
    bool has_clear_effect = false;
    if (asked || may_show)
        work(e);
    VEC_EACH (i, &e->shown.ranked)
        has_clear_effect = has_clear_effect || (e->shown.runs && e->shown.ranked.at[i].verdict == EFFECT_CLEAR);
    e->chart->absent = !has_metric || asked;
    p->absent = !asked && !(may_show && has_clear_effect);
}

static void draw_title(const struct effects_pane *e, struct area title)
{
    const struct effects *const shown = &e->shown;
    struct buffer key = {0};
    run_field_key(&key, shown->metric);
    pen_printf(&title, STRONG, " Effects%s%s ", key.len ? " on " : "", buffer_text(&key));
    pen_printf(&title, PLAIN, "· %s ", human_plural(shown->runs, "run").text);
    struct area border = area_part(e->pane.area, 2, e->pane.area.height - 1, e->pane.area.width - 4, 1);
    if (shown->live)
        pen_printf(&border, WARNING, " %zu of them unfinished ", shown->live);
    if (shown->stopped)
        pen_printf(&border, WARNING, " %zu that died early left out ", shown->stopped);
    if (shown->diverged)
        pen_printf(&border, WARNING, " %zu that ended in NaN left out ", shown->diverged);
    buffer_free(&key);
}

static void draw_effect(struct area row, const struct effect *effect, int name_width, int value_width)
{
    const struct style style = effect->verdict == EFFECT_CLEAR ? PLAIN : FAINT;
    struct area name = area_take_left(&row, name_width);
    struct buffer text = {0};
    pen_name(&name, style, name_bytes(effect->name), NULL);
    if (isfinite(effect->explained)) {
        struct area share = area_take_left(&row, SHARE_WIDTH + 1);
        struct area bar = area_take_left(&row, BAR_WIDTH + 2);
        struct area value = area_take_left(&row, value_width);
        pen_printf(&share, style, "%4.0f%%", 100 * effect->explained);
        area_fill(area_take_left(&bar, (int)lround(BAR_WIDTH * effect->explained)), "▇",
                  effect->verdict == EFFECT_CLEAR ? (struct style){.fg = COLOUR_ACCENT} : FAINT);
        datum_format(&text, effect->best_value);
        pen_name(&value, style, buffer_bytes(&text), NULL);
    }
    buffer_truncate(&text, 0);
    effect_note(&text, effect);
    pen_puts(&row, PLAIN, "  ");
    pen_text(&row, FAINT, buffer_bytes(&text));
    buffer_free(&text);
}

static void draw_rows(struct effects_pane *e, struct area a)
{
    struct area heading = area_take_top(&a, 1);
    struct buffer value = {0};
    int name_width = (int)strlen("hyperparameter");
    int value_width = (int)strlen("best");
    list_place(&e->list, a);
    for (size_t i = e->list.top; i < list_end(&e->list); i++) {
        buffer_truncate(&value, 0);
        datum_format(&value, e->shown.ranked.at[i].best_value);
        name_width = MAX(name_width, MIN(text_width(name_bytes(e->shown.ranked.at[i].name)), WIDEST_NAME));
        value_width = MAX(value_width, MIN(text_width(buffer_bytes(&value)), WIDEST_VALUE));
    }
    buffer_free(&value);
    pen_printf(&heading, FAINT, " %-*s%-*sbest", name_width, "hyperparameter", SHARE_WIDTH + BAR_WIDTH + 3,
               "  of the variance");
    for (size_t i = e->list.top; i < list_end(&e->list); i++)
        draw_effect(list_row(&e->list, i), &e->shown.ranked.at[i], name_width, value_width);
    if (e->pane.focused)
        list_highlight(&e->list, true);
}

static void draw(struct pane *p)
{
    struct effects_pane *const e = (struct effects_pane *)p;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    draw_title(e, title);
    if (e->list.count)
        draw_rows(e, inside);
    else if (!e->working)
        draw_message(inside, PLAIN, "No runs with this metric differ in a hyperparameter. Press w for the chart.");
}

static bool act(struct pane *p, enum action action)
{
    struct effects_pane *const e = (struct effects_pane *)p;
    if (!p->focused || !e->list.count)
        return false;
    if (action == ACT_ENTER || action == ACT_GROUP)
        group_runs(p->ui, e->shown.ranked.at[e->list.cursor].name);
    return action == ACT_ENTER || action == ACT_GROUP || list_act(&e->list, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    list_point(&((struct effects_pane *)p)->list, pointer);
}

struct pane *effects_pane_create(struct table *t, struct pane *chart)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "group by it"}, {ACT_STYLE, "chart or effects"}, {ACT_NEXT_PANE, "pane"}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct effects_pane *const e = pane_create(sizeof *e, &ops, t->pane.ui);
    e->table = t;
    e->chart = chart;
    return &e->pane;
}
