/* The whole screen as a function of the model and the input so far. It knows no terminal and never waits. */
#pragma once

#include "ui/nan_alert.h"
#include "ui/tabs.h"

struct screen {
    struct ui_state ui;
    struct view views[TAB_COUNT];
    struct area tab_places[TAB_COUNT];
    size_t tab;
    struct pane *help, *problems;
    struct nan_alert nan_alert;
    bool settled; /* the first choice of run and view has been made, and only the user changes it now */
};

enum screen_wish { WISH_NOTHING, WISH_QUIT, WISH_REFRESH };

void screen_init(struct screen *s, const struct model *model, const struct load_options *load);
/* Instead of the first view that has something to show. */
void screen_start_on(struct screen *s, enum action view);
void screen_paint(struct screen *s, struct canvas *canvas);
/* Only after a paint, with the model unchanged since. */
enum screen_wish screen_handle(struct screen *s, const struct input *input);
