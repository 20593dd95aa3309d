/* Which keys belong to which view, for the help pane. */
#pragma once

#include "ui/actions.h"

/* The actions of the view that a key such as ACT_VIEW_RUNS shows, the most useful first. Ends with ACT_NONE. */
const enum action *view_keys(enum action view);
bool view_has_key(enum action view, enum action action);
/* What the action does in that view. */
const char *view_key_help(enum action view, enum action action);
/* Whether the action does anything in that view. */
bool view_knows_key(enum action view, enum action action);
