/* Pictures in kitty's graphics protocol. No command asks for a reply. */
#pragma once

#include "base/buffer.h"
#include "draw/vector/raster.h"

enum { KITTY_MOST_CELLS = 30 }; /* along a side of a picture, under tmux */

struct kitty_picture {
    uint32_t slot; /* from 0; sending to a slot replaces its picture */
    int columns, rows;
    /* tmux knows nothing of pictures, so they pass through it, and show wherever it draws their placeholders. */
    bool under_tmux;
};

/* Appends a picture for the cursor's place, stretched over its cells. */
void kitty_write(struct buffer *out, struct kitty_picture picture, const struct raster *r);
/* Appends the placeholder characters for one row of the picture under tmux. They change the colour of the text. */
void kitty_write_placeholders(struct buffer *out, struct kitty_picture picture, int row);
void kitty_delete(struct buffer *out, struct kitty_picture picture);
