/* Finds out whether the terminal can show pictures, without ever waiting for it while the screen is up. */
#pragma once

#include "query/view_settings.h"
#include "ui/term/tiles.h"

/* Appends the first questions. The screen is to be cleared after them, since a few terminals print what they do not
 * know. */
void inquiry_start(enum pixel_mode wanted, struct buffer *out);
/* After the first frame, and whenever the size changes: asks tmux, and appends further questions. */
void inquiry_renew(struct buffer *out);
/* By the answers so far. */
struct pixel_link inquiry_link(void);

/* Appends the sequence that turns focus reports on, until FOCUS_REPORTS_OFF is sent. */
void inquiry_watch_focus(struct buffer *out);
#define FOCUS_REPORTS_OFF "\033[?1004l"
/* Whether the terminal has regained the focus since the last call. */
bool inquiry_focus_regained(void);

/* Whether answers are due. */
bool inquiry_is_open(void);
/* Whether a sequence that cannot be a key has begun to arrive. */
bool inquiry_is_amid_reply(void);

enum byte_fate {
    BYTE_IS_KEY,  /* release what was held before it */
    BYTE_IS_HELD, /* it may be part of a sequence */
    BYTE_ENDS_REPLY,
};

/* For an Escape, and then for each byte while the last was held. */
enum byte_fate inquiry_take(uint8_t byte);
/* Gives up the bytes that are held, which stay valid until the next is taken. */
struct bytes inquiry_release(void);

/* Reads the answers that are due, for up to a moment, so that the shell does not. Safe in a signal handler. */
void inquiry_finish(void);
