/* What all views share: the model, the settings, the listed runs, and the bottom line. */
#pragma once

#include "load/loader.h"
#include "query/view_settings.h"
#include "settings/last_visit.h"
#include "ui/run_selection.h"

enum console_choice { CONSOLE_IF_URGENT, CONSOLE_SHOWN, CONSOLE_HIDDEN };

struct ui_state {
    const struct model *model;
    const struct load_options *load;
    struct load_progress progress;
    struct pool *pool; /* for what the screen is waiting for, so that it never queues behind a load */
    bool loaded;       /* the first load is over */
    bool paused;
    bool demo;
    double now;      /* Unix time */
    double deadline; /* clock_steady time by which this frame's slow work must stop */
    bool unfinished; /* set by a pane that stopped for the deadline and wants another frame */
    double due;      /* the clock_steady time at which a pane wants one; infinite if none does */

    struct view_settings settings;
    struct view_settings defaults; /* by the configuration */
    struct run_selection runs;
    struct pane *run_tree, *group_menu, *run_card;
    struct pane *differences; /* NULL until it is first opened */
    struct regex_field tag_filter;
    struct field *node_search;
    struct field definition;
    bool definitions_checked;
    struct last_visit last_visit;
    const struct name *tensor_wanted; /* a scalar tag whose tensor the Graph view is to show next, or NULL */
    enum console_choice console_choice;
    struct plot_cache plot_cache;
    double smoothing_shown; /* the weight of the chart last drawn, from which the keys go on */

    struct task *saving_figure; /* or NULL */
    struct field *editing;      /* what keys are typed into, or NULL */
    struct pane *popup;         /* or NULL */
    enum action requested;      /* set by a pane to have the app act next, as on a key */
    enum action chosen;         /* in the list of keys; it waits for a frame if its view had to be opened */
    struct buffer notice;
    struct style notice_style;
    double notice_until;
};

/* Shows a message on the bottom line, until the next key or for a few seconds. */
PRINTF_LIKE(3, 4) void ui_notify(struct ui_state *ui, struct style style, const char *format, ...);
bool ui_higher_is_better(const struct ui_state *ui, const struct name *tag);
void ui_flip(struct ui_state *ui, const struct name *tag);
/* The pinned tag that stands for the series, or NULL. */
const struct name *ui_pin_of(const struct ui_state *ui, const struct series *s);
void ui_copy(struct ui_state *ui, struct bytes text);
/* For text that is safe to paste as it is, and too long to repeat in the notice. */
void ui_copy_as(struct ui_state *ui, struct bytes safe, const char *description);
/* Handles the keys that open and clear a search field. */
bool ui_search(struct ui_state *ui, struct field *field, enum action action);
/* Says why there are no `things` to show: still loading, a PATH that cannot be read, or nothing written yet. */
void ui_draw_absence(const struct ui_state *ui, struct area a, const char *things);
/* If the host is another one, shows the command that opens a model or records there, and returns true. */
bool ui_draw_elsewhere(struct area a, const struct host *host, const struct name *path);
/* For view_refuses, in the views of runs: whether the key needs several runs, a console or a finding that is not there.
 */
bool ui_lacks_subject(const struct ui_state *ui, enum action action);
