#pragma once

#include "ui/desk.h"

/* A popup that lists what is damaged or cannot be read. */
struct pane *problems_create(struct desk *desk);
size_t problems_count(const struct model *model);
