#include "ui/widget/list.h"

void list_resize(struct list *l, size_t count)
{
    l->count = count;
    l->cursor = MIN(l->cursor, count ? count - 1 : 0);
}

void list_place(struct list *l, struct area rows)
{
    const size_t height = (size_t)MAX(rows.height, 1);
    const size_t margin = MIN((height - 1) / 3, 2);
    l->area = rows;
    l->top = MIN(l->top, l->cursor - MIN(l->cursor, margin));
    l->top = MAX(l->top + height, l->cursor + margin + 1) - height;
    l->top = MIN(l->top, l->count - MIN(l->count, height));
    draw_scrollbar(rows, l->top, l->count);
}

static void move(struct list *l, bool forward, size_t distance)
{
    l->cursor = forward ? l->cursor + distance : l->cursor - MIN(l->cursor, distance);
    list_resize(l, l->count);
}

bool list_act(struct list *l, enum action action)
{
    if (action == ACT_UP || action == ACT_DOWN)
        move(l, action == ACT_DOWN, 1);
    else if (action == ACT_PAGE_UP || action == ACT_PAGE_DOWN)
        move(l, action == ACT_PAGE_DOWN, (size_t)MAX(l->area.height - 1, 1));
    else if (action == ACT_FIRST || action == ACT_LAST)
        move(l, action == ACT_LAST, l->count);
    else
        return false;
    return true;
}

enum list_touch list_point(struct list *l, struct pointer pointer)
{
    if (pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN) {
        move(l, pointer.gesture == GESTURE_WHEEL_DOWN, 1);
        return l->count ? TOUCH_MOVED : TOUCH_NONE;
    }
    const size_t index = l->top + (size_t)(pointer.y - l->area.y);
    if (pointer.gesture != GESTURE_PRESS || !area_contains(l->area, pointer.x, pointer.y) || index >= l->count)
        return TOUCH_NONE;
    const bool again = index == l->cursor;
    l->cursor = index;
    return again ? TOUCH_AGAIN : TOUCH_MOVED;
}

struct area list_row(const struct list *l, size_t index)
{
    struct area row = area_row(l->area, (int)(index - l->top));
    pen_puts(&row, ACCENT, index == l->cursor ? "▸" : " ");
    area_take_right(&row, 1);
    return row;
}

void list_highlight(const struct list *l, bool focused)
{
    if (l->count)
        area_highlight(area_row(l->area, (int)(l->cursor - l->top)), focused);
}
