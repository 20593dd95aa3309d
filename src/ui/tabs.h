/* The views, in the order of the tab bar. */
#pragma once

#include "ui/ui_state.h"
#include "ui/view.h"

struct tab {
    enum action key;
    const char *title;
    bool always_listed;
    bool (*has_data)(const struct model *model);
    void (*build)(struct view *view, struct ui_state *ui);
};

enum { TAB_COUNT = 10 };
extern const struct tab tabs[TAB_COUNT];

static inline bool tab_is_listed(const struct tab *tab, const struct model *model)
{
    return tab->always_listed || tab->has_data(model);
}

/* The first tab that has something to show; the first of all if none has. */
size_t tab_to_open(const struct model *model);
