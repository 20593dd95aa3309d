#pragma once

#include "ui/desk.h"

/* A popup that lists every key. */
struct pane *help_create(struct desk *desk);
