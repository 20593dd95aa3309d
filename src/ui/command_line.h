/* The command lines for what is on screen, quoted for a shell. */
#pragma once

#include "ui/tabs.h"

struct command_line {
    const char *purpose; /* NULL if there is no such line for this view */
    struct buffer text;
    const char *caveat; /* how it falls short of the screen; may be NULL */
};

/* Both replace what `out` held. The view must have been drawn, and `now` is from screen_settings. */
void command_line_to_open(struct command_line *out, const struct ui_state *ui, const struct view_settings *now);
void command_line_to_print(struct command_line *out, const struct tab *tab, const struct view *view,
                           const struct view_settings *now);
