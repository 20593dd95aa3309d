/* The cursor and scrolling of any list. Its owner draws the rows. */
#pragma once

#include "ui/pane.h"

struct list {
    size_t count, cursor, top;
    struct area area; /* of the rows, as last placed */
};

void list_resize(struct list *l, size_t count);
/* Scrolls to keep the cursor within the area, and marks the position on the border to its right. */
void list_place(struct list *l, struct area rows);
/* Handles the keys that move up and down. */
bool list_act(struct list *l, enum action action);

enum list_touch { TOUCH_NONE, TOUCH_MOVED, TOUCH_AGAIN /* a click on the row that was selected already */ };
enum list_touch list_point(struct list *l, struct pointer pointer);

/* Just past the last visible row. */
static inline size_t list_end(const struct list *l)
{
    return MIN(l->count, l->top + (size_t)l->area.height);
}

/* Puts the cursor's mark on a visible row, and returns the rest of it. */
struct area list_row(const struct list *l, size_t index);
/* After the rows are drawn. */
void list_highlight(const struct list *l, bool focused);
