/* A rectangle of a view. Panes receive actions, never keys, and remember their selection by name.
 *
 * Every action and click comes after a sync, and a draw if the pane is visible, with the model unchanged since. So a
 * pane may keep pointers into the model from one sync to the next. */
#pragma once

#include "draw/pen.h"
#include "ui/actions.h"
#include "ui/term/input.h"

struct pane;

/* What the bottom line says of a key, or of a pair. */
struct hint {
    enum action action;
    const char *word;
    enum action opposite;
};

/* All but `draw` may be NULL. */
struct pane_ops {
    void (*sync)(struct pane *p);
    void (*draw)(struct pane *p);
    /* False passes the action on. */
    bool (*act)(struct pane *p, enum action action);
    void (*point)(struct pane *p, struct pointer pointer);
    const struct hint *hints; /* ends with ACT_NONE */
    /* Whether a hint's key would do nothing at present. */
    bool (*refuses)(const struct pane *p, enum action action);
};

/* The first member of each pane's own struct. Panes last as long as the program. */
struct pane {
    const struct pane_ops *ops;
    struct ui_state *ui;
    struct area area; /* empty while it has no room */
    bool focused;
    bool fills_itself; /* f gives it the screen, and not the view's main pane */
    bool absent;       /* not part of its view at present */
};

static inline void *pane_create(size_t size, const struct pane_ops *ops, struct ui_state *ui)
{
    struct pane *const p = xcalloc(1, size);
    *p = (struct pane){.ops = ops, .ui = ui};
    return p;
}
