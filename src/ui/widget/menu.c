#include "ui/widget/menu.h"

#include "ui/ui_state.h"
#include "ui/widget/popup.h"

enum { LEAST_WIDTH = 40, MARK_WIDTH = 6 };

static void draw(struct pane *p)
{
    struct menu *const m = (struct menu *)p;
    int width = LEAST_WIDTH;
    m->rows.len = 0;
    VEC_EACH (i, &m->items) {
        width = MAX(width, (int)MIN(m->items.at[i].label->len, INT16_MAX) + MARK_WIDTH);
        if (regex_matches(m->search.regex, name_bytes(m->items.at[i].label)))
            VEC_PUSH(&m->rows, i);
    }
    regex_field_check(&m->search);
    list_resize(&m->list, m->rows.len);
    list_place(&m->list,
               popup_frame(p, MIN(width, p->area.width - 2), (int)CLAMP(m->items.len, 1, INT16_MAX), m->title));
    for (size_t i = m->list.top; i < list_end(&m->list); i++) {
        const struct menu_item *const item = &m->items.at[m->rows.at[i]];
        struct area row = list_row(&m->list, i);
        pen_puts(&row, item->ticked ? GOOD : FAINT, item->ticked ? "[x] " : m->multiple ? "[ ] " : "    ");
        pen_matched(&row, PLAIN, name_bytes(item->label), m->search.regex);
    }
    list_highlight(&m->list, true);
}

static bool act(struct pane *p, enum action action)
{
    struct menu *const m = (struct menu *)p;
    if (action == ACT_SEARCH)
        return ui_search(p->ui, &m->search.field, action);
    if (action != ACT_ENTER && action != ACT_SELECT)
        return list_act(&m->list, action);
    if (action == ACT_ENTER || !m->multiple)
        p->ui->popup = NULL;
    /* Enter never unticks an item, and once any item has been toggled it only closes the menu. */
    if (m->rows.len &&
        !(m->multiple && action == ACT_ENTER && (m->ticking || m->items.at[m->rows.at[m->list.cursor]].ticked)))
        m->choose(m, m->rows.at[m->list.cursor]);
    m->ticking = true;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct menu *const m = (struct menu *)p;
    const bool within = area_contains(m->list.area, pointer.x, pointer.y);
    list_point(&m->list, pointer);
    if (pointer.gesture != GESTURE_PRESS)
        return;
    p->ui->editing = NULL;
    if (within)
        act(p, ACT_SELECT);
    else
        p->ui->popup = NULL;
}

struct menu *menu_create(struct ui_state *ui, const char *title, bool multiple, void (*choose)(struct menu *, size_t),
                         void *owner)
{
    static const struct hint hints[] = {
        {ACT_SELECT, "tick"}, {ACT_ENTER, "choose"}, {ACT_SEARCH, "search"}, {ACT_BACK, "close"}, {ACT_NONE}};
    static const struct pane_ops ops = {.draw = draw, .act = act, .point = point, .hints = hints};
    static const struct pane_ops single_ops = {.draw = draw, .act = act, .point = point, .hints = hints + 1};
    struct menu *const m = pane_create(sizeof *m, multiple ? &ops : &single_ops, ui);
    m->multiple = multiple;
    m->title = title;
    m->choose = choose;
    m->owner = owner;
    regex_field_init(&m->search, title);
    return m;
}

void menu_open(struct menu *m, size_t cursor)
{
    field_clear(&m->search.field);
    m->list = (struct list){.count = m->items.len, .cursor = cursor};
    m->ticking = false;
    m->pane.ui->popup = &m->pane;
}
