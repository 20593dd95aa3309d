/* The views, in the order of the tab bar. */
#pragma once

#include "ui/ui_state.h"
#include "ui/view.h"

struct tab {
    enum action key;
    const char *title;
    bool always_opens; /* its key opens it even while it is empty, and so not in the bar */
    bool (*has_data)(const struct model *model);
    void (*build)(struct view *view, struct ui_state *ui);
};

enum { TAB_COUNT = 10 };
extern const struct tab tabs[TAB_COUNT];

/* The first tab that has something to show; the first of all if none has. */
size_t tab_to_open(const struct model *model);
