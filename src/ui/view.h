/* A tab: a few panes, one of which has the focus. */
#pragma once

#include "ui/pane.h"

enum { MOST_PANES = 5 };

struct view {
    struct pane *panes[MOST_PANES];
    int count, focus;
    int main; /* the pane that can fill the screen; -1 for whichever has the focus */
    bool full;
    /* Gives the panes their areas, which are empty beforehand. */
    void (*arrange)(struct view *v, struct area a);
    /* Gets what the focused pane passes on. May be NULL. */
    bool (*act)(struct view *v, enum action action);
    /* Whether a key would do nothing at present, and so gets no hint. May be NULL. */
    bool (*refuses)(const struct view *v, enum action action);
    void *state; /* the view's own, if it needs any */
};

void view_draw(struct view *v, struct area a);
/* Offers the action to the focused pane, to the view, and then to the other panes, last first. */
/* The pane whose keys the footer offers: the focused one, or else the last that has any. */
const struct pane *view_hinting_pane(const struct view *v);
bool view_act(struct view *v, enum action action);
void view_point(struct view *v, struct pointer pointer);
bool view_refuses(const struct view *v, enum action action);
