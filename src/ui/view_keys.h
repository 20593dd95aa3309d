/* Which keys belong to which view, for the help pane. */
#pragma once

#include "ui/actions.h"

/* The actions of the view that a key such as ACT_VIEW_RUNS shows, the most useful first. Ends with ACT_NONE. */
const enum action *view_keys(enum action view);
bool view_has_key(enum action view, enum action action);
