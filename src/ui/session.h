/* Loads and saves the screen's settings: the configuration, the saved view and the options. Separate threads read and
 * write the files, so a hung home directory costs only a short wait and a notice. */
#pragma once

#include "settings/view_store.h"
#include "ui/screen.h"

struct session_options {

    const assignment_list *given; /* as options */
    const char *view_name;        /* may be NULL */
    bool fresh, demo;
};

struct session;

/* A session, like the options that it borrows, lasts as long as the program. Returns with the screen's settings in
 * place. Those from a slow file are applied later, unless the user has done something by then. */
struct session *session_start(struct screen *screen, const struct session_options *options);
/* Starts to save the view. */
void session_end(struct session *s);
/* Waits a moment for that. False, with the reason, if there was a view to save and it was not saved. */
bool session_wait(struct session *s, struct error *err);
