/* Asks for a derived series, and says when one from the options gives nothing. */
#pragma once

#include "ui/ui_state.h"

/* `tag` may be NULL. If it is derived, its definition is offered to be changed. */
void definer_ask(struct ui_state *ui, const struct name *tag);
/* For each frame. */
void definer_check(struct ui_state *ui);
