#include "ui/widget/popup.h"

#include "ui/widget/doc.h"

struct text_popup {
    struct pane pane;
    const char *title;
    void (*write)(struct doc *doc, const struct ui_state *ui);
    struct doc doc;
};

struct area popup_frame(const struct pane *p, int width, int height, const char *title)
{
    const struct area box =
        area_part(p->area, (p->area.width - width - 2) / 2, (p->area.height - height - 2) / 2, width + 2, height + 2);
    struct area title_row;
    area_fill(box, " ", PLAIN);
    const struct area inside = draw_box(box, true, &title_row);
    pen_printf(&title_row, STRONG, " %s ", title);
    return inside;
}

static void draw(struct pane *p)
{
    enum { WIDEST = 150, SHORTEST = 3 };
    struct text_popup *const t = (struct text_popup *)p;
    const int width = MIN(p->area.width - 2, WIDEST);
    doc_reset(&t->doc, width);
    t->write(&t->doc, p->ui);
    doc_draw(&t->doc, popup_frame(p, width, (int)CLAMP(t->doc.lines.len, SHORTEST, INT16_MAX), t->title), true);
}

static bool act(struct pane *p, enum action action)
{
    return doc_act(&((struct text_popup *)p)->doc, action == ACT_SELECT ? ACT_PAGE_DOWN : action);
}

static void point(struct pane *p, struct pointer pointer)
{
    doc_point(&((struct text_popup *)p)->doc, pointer);
    if (pointer.gesture == GESTURE_PRESS)
        p->ui->popup = NULL;
}

struct pane *text_popup_create(struct ui_state *ui, const char *title,
                               void (*write)(struct doc *, const struct ui_state *))
{
    static const struct hint hints[] = {{ACT_BACK, "close"}, {ACT_PAGE_UP, "scroll", ACT_PAGE_DOWN}, {ACT_NONE}};
    static const struct pane_ops ops = {.draw = draw, .act = act, .point = point, .hints = hints};
    struct text_popup *const t = pane_create(sizeof *t, &ops, ui);
    t->title = title;
    t->write = write;
    return &t->pane;
}
