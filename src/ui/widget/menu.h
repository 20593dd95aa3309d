/* A popup list of choices, which `/` narrows. */
#pragma once

#include "ui/pane.h"
#include "ui/widget/field.h"
#include "ui/widget/list.h"

struct menu_item {
    const struct name *label;
    bool ticked;
};

struct menu {
    struct pane pane;
    const char *title;
    bool multiple; /* Space ticks an item and the menu stays open */
    void (*choose)(struct menu *m, size_t item);
    void *owner;
    VEC(struct menu_item) items;

    struct regex_field search;
    VEC(size_t) rows;
    struct list list;
    bool ticking;
};

struct menu *menu_create(struct ui_state *ui, const char *title, bool multiple, void (*choose)(struct menu *, size_t),
                         void *owner);
/* After filling `items`. */
void menu_open(struct menu *m, size_t cursor);
