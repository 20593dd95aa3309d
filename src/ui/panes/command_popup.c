#include "ui/panes/command_popup.h"

#include "ui/command_line.h"
#include "ui/widget/popup.h"

enum { TO_OPEN, TO_PRINT, LINES };
enum { WIDEST = 120, INDENT = 3 };

struct command_popup {
    struct pane pane;
    struct command_line lines[LINES];
    struct area places[LINES];
    int count, cursor;
};

/* Its purpose, its text up to `most` rows in all, and its caveat. */
static int rows_of(const struct command_line *line, int width, int most)
{
    int rows = 1 + (line->caveat != NULL);
    for (struct bytes rest = buffer_bytes(&line->text); rest.len && rows < most; rows++)
        rest = bytes_from(rest, wrap_point(rest, width));
    return rows;
}

static void draw_line(const struct command_line *line, struct area a, int width, bool selected)
{
    const struct area whole = area_take_top(&a, 1);
    struct area row = whole;
    pen_printf(&row, ACCENT, "%s%s", selected ? "▸" : " ", line->purpose);
    if (selected)
        area_highlight(whole, true);
    area_take_left(&a, INDENT);
    if (line->caveat) {
        row = area_take_bottom(&a, 1);
        pen_puts(&row, WARNING, line->caveat);
    }
    for (struct bytes rest = buffer_bytes(&line->text); rest.len && a.height > 0;) {
        const size_t len = wrap_point(rest, width);
        row = area_take_top(&a, 1);
        if (a.height == 0 && len < rest.len)
            pen_puts(&row, FAINT, "… and more, which Enter copies too");
        else
            pen_text(&row, PLAIN, bytes_at(rest.data, len));
        rest = bytes_from(rest, len);
    }
}

static void draw(struct pane *p)
{
    struct command_popup *const c = (struct command_popup *)p;
    const int width = MIN(p->area.width - 2, WIDEST);
    const int text_width = MAX(width - INDENT - 1, 1);
    int rows[LINES];
    int height = c->count - 1;
    for (int i = 0; i < c->count; i++) {
        rows[i] = rows_of(&c->lines[i], text_width, MAX((p->area.height - 1) / c->count - 1, 2));
        height += rows[i];
    }
    struct area inside = popup_frame(p, width, height, "Command line");
    for (int i = 0; i < c->count; i++) {
        c->places[i] = area_take_top(&inside, rows[i]);
        draw_line(&c->lines[i], c->places[i], text_width, i == c->cursor);
        area_take_top(&inside, 1);
    }
}

static bool act(struct pane *p, enum action action)
{
    struct command_popup *const c = (struct command_popup *)p;
    if (action == ACT_UP || action == ACT_DOWN || action == ACT_NEXT_PANE) {
        c->cursor = (c->cursor + 1) % c->count;
        return true;
    }
    if (action == ACT_ENTER || action == ACT_COPY)
        ui_copy_as(p->ui, buffer_bytes(&c->lines[c->cursor].text), "the command line");
    else if (action != ACT_COMMAND)
        return false;
    p->ui->popup = NULL;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct command_popup *const c = (struct command_popup *)p;
    if (pointer.gesture != GESTURE_PRESS)
        return;
    for (int i = 0; i < c->count; i++) {
        if (area_contains(c->places[i], pointer.x, pointer.y)) {
            act(p, i == c->cursor ? ACT_COPY : ACT_DOWN);
            return;
        }
    }
    p->ui->popup = NULL;
}

struct pane *command_popup_create(struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "copy"}, {ACT_UP, "choose", ACT_DOWN}, {ACT_BACK, "close"}, {ACT_NONE}};
    static const struct pane_ops ops = {.draw = draw, .act = act, .point = point, .hints = hints};
    return pane_create(sizeof(struct command_popup), &ops, ui);
}

void command_popup_open(struct pane *popup, const struct tab *tab, const struct view *view,
                        const struct view_settings *now)
{
    struct command_popup *const c = (struct command_popup *)popup;
    command_line_to_open(&c->lines[TO_OPEN], popup->ui, now);
    command_line_to_print(&c->lines[TO_PRINT], tab, view, now);
    c->count = c->lines[TO_PRINT].purpose ? LINES : 1;
    c->cursor = TO_OPEN;
    popup->ui->popup = popup;
}
