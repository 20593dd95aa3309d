/* The line that says what has changed since the last visit. */
#pragma once

#include "ui/ui_state.h"

/* A zeroed one has yet to be written. */
struct news {
    bool is_written;
    struct buffer text; /* empty if there is none, or it has been dismissed */
    bool is_bad;
};

/* Once the runs, their processes and their findings are known. */
void news_write(struct news *n, const struct ui_state *ui);
/* Takes a row off the top if there is something to say. */
void news_draw(struct area *screen, const struct news *n);
/* Replaces the record with one of now. */
void news_record_visit(struct last_visit *out, const struct ui_state *ui);
