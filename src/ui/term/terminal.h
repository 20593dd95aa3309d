/* The only part that speaks to curses. However the program ends, the terminal is left as it was found. */
#pragma once

#include "base/error.h"
#include "draw/canvas.h"
#include "query/view_settings.h"
#include "ui/term/input.h"

#include <poll.h>

enum { TERMINAL_FDS = 2 };

/* Call it first, before any thread reads text: it sets the locale. */
bool terminal_prepare(struct error *err);
bool terminal_open(enum pixel_mode pixels, struct error *err);
/* Ctrl-C would otherwise signal the whole pipeline, and so the job that feeds us. */
void terminal_take_interrupt_as_key(void);
void terminal_close(void);
/* After terminal_close. The next frame redraws the whole screen. */
void terminal_reopen(void);

/* What to poll, so as to know when terminal_read has something. */
void terminal_fds(struct pollfd fds[TERMINAL_FDS]);
/* Never waits. False if there is nothing. */
bool terminal_read(struct input *out);

/* Blanks the canvas at the terminal's size. */
void terminal_fit(struct canvas *canvas);
/* Sends the cells that changed, and removes the pictures that have lost their place. */
void terminal_show(const struct canvas *canvas);
/* Whether the pictures of the canvas last shown have yet to be sent. */
bool terminal_has_pictures_to_send(void);
/* Sends some of them, and stops as soon as there is input. The canvas must be unchanged. Returns the bytes. */
size_t terminal_send_pictures(const struct canvas *canvas);
/* Makes the next frame redraw the whole screen. */
void terminal_repaint(void);
void terminal_bell(void);
