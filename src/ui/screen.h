/* The whole screen as a function of the model and the input so far. It paints a canvas and never waits.
 * Its one use of the terminal is to copy text, in ui_copy. */
#pragma once

#include "ui/alerts.h"
#include "ui/diagnosing.h"
#include "ui/news.h"
#include "ui/tabs.h"

struct screen {
    struct ui_state ui;
    struct view views[TAB_COUNT];
    struct area tab_places[TAB_COUNT];
    size_t tab;
    struct pane *help, *problems, *command;
    struct alerts alerts;
    struct diagnosing diagnosing;
    struct news news;
    bool settled;              /* the first choice of run and view has been made, and only the user changes it now */
    bool tab_given, run_given; /* by the settings, so that they are no part of that choice */
    bool touched;              /* the user has done something besides quitting */
    bool asks_to_quit;
};

enum screen_command { SCREEN_CONTINUE, SCREEN_QUIT, SCREEN_PASS_ON /* quit, but keep the pipe open */, SCREEN_REFRESH };

void screen_init(struct screen *s, const struct model *model, const struct load_options *load);
/* Replaces the settings. The screen takes over their maps and lists, and copies their texts. */
void screen_apply(struct screen *s, const struct view_settings *settings);
/* The settings as they are now. Their maps and lists are the screen's own, valid until its next input or paint. */
struct view_settings screen_settings(const struct screen *s);
void screen_paint(struct screen *s, struct canvas *canvas);
/* Only after a paint, with the model unchanged since. */
enum screen_command screen_handle(struct screen *s, const struct input *input);
