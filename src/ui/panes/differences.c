#include "ui/panes/differences.h"

#include "base/human.h"
#include "draw/pen.h"
#include "draw/theme.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/comparison.h"
#include "load/fetch/graph_reader.h"
#include "ui/panes/difference_rows.h"
#include "ui/task.h"
#include "ui/widget/menu.h"
#include "ui/widget/popup.h"

enum { WIDEST = 160, DETAIL_ROWS = 5, LEAST_LIST_ROWS = 6 };

struct comparing {
    struct task task;
    struct comparable sides[SIDES];
    graph_set sets[SIDES];
    struct weights weights[SIDES];
    struct differences found;
    struct error error; /* if there is nothing to compare */
};

struct differences_pane {
    struct pane pane;
    struct menu *menu;
    VEC(struct comparable) candidates;
    size_t open;
    struct task *task;
    bool shows_all; /* consequences too */
    struct regex_field search;
    VEC(size_t) rows; /* the differences that are listed */
    bool is_listed;   /* `rows` is up to date, but for the search */
    uint64_t search_version;
    struct list list;
    struct doc detail;
};

static bool read_side(struct comparing *c, enum side side)
{
    const struct comparable *const s = &c->sides[side];
    struct error err = {0};
    char *const index = s->checkpoint ? checkpoint_locate(s->checkpoint->text, &err) : NULL;
    const bool read = s->checkpoint ? index && checkpoint_open(&c->weights[side], index, &err)
                                    : graph_set_read(&c->sets[side], &s->graph, &err);
    free(index);
    if (!read)
        return err.text[0] ? FAIL(&c->error, "%s", err.text) : FAIL(&c->error, "%s cannot be read", s->label->text);
    if (err.text[0])
        differences_gap(&c->found, err.text);
    return true;
}

static struct compared_model model_of(const struct comparing *c, enum side side)
{
    const struct comparable *const s = &c->sides[side];
    return (struct compared_model){c->sets[side].at[MIN(s->member, c->sets[side].len - 1)], s->graph.ref.path,
                                   s->elsewhere, s->graph.ref.host};
}

static void work(struct task *t)
{
    struct comparing *const c = (struct comparing *)t;
    c->found.cancelled = &t->job.cancelled;
    if (!read_side(c, SIDE_A) || !read_side(c, SIDE_B))
        return;
    if (c->sides[SIDE_A].checkpoint)
        compare_checkpoints(&c->found, (const struct weights *[]){&c->weights[SIDE_A], &c->weights[SIDE_B]});
    else
        compare_models(&c->found, (struct compared_model[]){model_of(c, SIDE_A), model_of(c, SIDE_B)});
}

static void release(struct task *t)
{
    struct comparing *const c = (struct comparing *)t;
    differences_free(&c->found);
    EACH_SIDE (side) {
        graph_set_free(&c->sets[side]);
        weights_free(&c->weights[side]);
    }
}

static struct comparing *comparing_of(const struct differences_pane *p)
{
    return (struct comparing *)p->task;
}

static void start(struct differences_pane *p, struct comparable a, struct comparable b)
{
    struct comparing *const c = xcalloc(1, sizeof *c);
    *c = (struct comparing){{.work = work, .release = release}, {a, b}};
    task_start(&p->task, &c->task, p->pane.ui->pool);
    p->is_listed = false;
    p->rows.len = 0;
    p->list = (struct list){0};
    p->pane.ui->popup = &p->pane;
}

static void list_rows(struct differences_pane *p)
{
    const struct differences *const d = &comparing_of(p)->found;
    if (p->is_listed && p->search_version == p->search.field.version)
        return;
    p->rows.len = 0;
    for (size_t i = 0; i < (p->shows_all ? d->list.len : d->causes); i++)
        if (regex_matches(p->search.regex, d->list.at[i].name) ||
            regex_matches(p->search.regex, bytes_of(change_name(d->list.at[i].change))))
            VEC_PUSH(&p->rows, i);
    regex_field_check(&p->search);
    list_resize(&p->list, p->rows.len);
    p->is_listed = true;
    p->search_version = p->search.field.version;
}

static const struct difference *selected(const struct differences_pane *p)
{
    return p->rows.len ? &comparing_of(p)->found.list.at[p->rows.at[p->list.cursor]] : NULL;
}

static void draw_notes(struct area *a, const struct differences *d)
{
    const size_t shown = MIN(d->notes.len, (size_t)a->height / 4);
    for (size_t i = 0; i < shown; i++) {
        struct area row = area_take_top(a, 1);
        pen_name(&row, WARNING, bytes_of(d->notes.at[i]), NULL);
    }
}

static void draw_result(struct differences_pane *p, struct area a)
{
    const struct differences *const d = &comparing_of(p)->found;
    list_rows(p);
    struct area row = area_take_top(&a, 1);
    differences_draw_summary(&row, d, p->shows_all);
    field_draw_in_title(&p->search.field, &row);
    draw_notes(&a, d);
    area_fill(area_take_top(&a, 1), "─", FAINT);
    if (selected(p) && a.height > DETAIL_ROWS + LEAST_LIST_ROWS) {
        const struct area detail = area_take_bottom(&a, DETAIL_ROWS);
        area_fill(area_take_bottom(&a, 1), "─", FAINT);
        doc_reset(&p->detail, detail.width);
        difference_write(&p->detail, selected(p));
        doc_draw(&p->detail, detail, false);
    }
    list_place(&p->list, a);
    int name_width = 0;
    for (size_t i = p->list.top; i < list_end(&p->list); i++)
        name_width = MAX(name_width, (int)MIN(d->list.at[p->rows.at[i]].name.len, WIDEST));
    for (size_t i = p->list.top; i < list_end(&p->list); i++)
        difference_draw(list_row(&p->list, i), &d->list.at[p->rows.at[i]], name_width, p->search.regex);
    list_highlight(&p->list, true);
    if (!p->rows.len && d->list.len)
        draw_message(a, FAINT, "No difference matches the search");
}

static void draw(struct pane *pane)
{
    struct differences_pane *const p = (struct differences_pane *)pane;
    const struct comparing *const c = comparing_of(p);
    struct area a = popup_frame(pane, MIN(pane->area.width - 2, WIDEST), pane->area.height - 2, "Differences");
    EACH_SIDE (side) {
        struct area row = area_take_top(&a, 1);
        pen_puts(&row, FAINT, side == SIDE_A ? " A  " : " B  ");
        pen_name(&row, PLAIN, name_bytes(c->sides[side].label), NULL);
    }
    if (!c->task.done)
        draw_message(a, FAINT, "Comparing…");
    else if (c->error.text[0])
        draw_message(a, BAD, "%s", c->error.text);
    else
        draw_result(p, a);
}

/* Gives up the work, and the memory that the two sides take. */
static void close_pane(struct differences_pane *p)
{
    task_drop(&p->task);
    p->rows.len = 0;
    p->pane.ui->popup = NULL;
}

static bool act(struct pane *pane, enum action action)
{
    struct differences_pane *const p = (struct differences_pane *)pane;
    if (list_act(&p->list, action == ACT_SELECT ? ACT_PAGE_DOWN : action) ||
        ui_search(pane->ui, &p->search.field, action))
        return true;
    if (action == ACT_SHOW_ALL) {
        p->shows_all = !p->shows_all;
        p->is_listed = false;
    } else if (action == ACT_STYLE) {
        start(p, comparing_of(p)->sides[SIDE_B], comparing_of(p)->sides[SIDE_A]);
    } else if (action == ACT_COPY && selected(p)) {
        ui_copy(pane->ui, selected(p)->name);
    } else if (action != ACT_ENTER && action != ACT_COPY) {
        close_pane(p);
        return false;
    }
    return true;
}

static void point(struct pane *pane, struct pointer pointer)
{
    list_point(&((struct differences_pane *)pane)->list, pointer);
}

static void compare_with(struct differences_pane *p, size_t other)
{
    start(p, p->candidates.at[MIN(other, p->open)], p->candidates.at[MAX(other, p->open)]);
}

static void choose(struct menu *m, size_t item)
{
    struct differences_pane *const p = m->owner;
    compare_with(p, item + (item >= p->open));
}

static struct differences_pane *pane_of(struct ui_state *ui)
{
    static const struct hint hints[] = {{ACT_BACK, "close"}, {ACT_SEARCH, "search"}, {ACT_SHOW_ALL, "all"},
                                        {ACT_STYLE, "swap"}, {ACT_COPY, "copy"},     {ACT_NONE}};
    static const struct pane_ops ops = {.draw = draw, .act = act, .point = point, .hints = hints};
    if (!ui->differences) {
        struct differences_pane *const p = pane_create(sizeof *p, &ops, ui);
        p->menu = menu_create(ui, "Compare with", false, choose, p);
        regex_field_init(&p->search, "Differences");
        ui->differences = &p->pane;
    }
    return (struct differences_pane *)ui->differences;
}

void differences_open(struct ui_state *ui, const struct comparable *all, size_t count, size_t open)
{
    if (count < 2 || open >= count) {
        ui_notify(ui, WARNING, "Nothing to compare with: give tftop two models or checkpoints");
        return;
    }
    struct differences_pane *const p = pane_of(ui);
    p->open = open;
    p->candidates.len = p->menu->items.len = 0;
    p->shows_all = false;
    field_clear(&p->search.field);
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(&p->candidates, all[i]);
        if (i != open)
            VEC_PUSH(&p->menu->items, (struct menu_item){all[i].label});
    }
    if (count == 2)
        compare_with(p, 1 - open);
    else
        menu_open(p->menu, open ? open - 1 : 0);
}
