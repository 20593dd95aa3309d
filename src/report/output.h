/* Standard output and standard error for the modes. */
#pragma once

#include "base/buffer.h"

enum exit_status { EXIT_DONE = 0, EXIT_NOTHING = 1, EXIT_TROUBLE = 2 };

/* Writes the buffer to standard output and empties it. Ends the program if that fails: quietly when the reader has
 * gone, and with a message and EXIT_TROUBLE otherwise. */
void output_flush(struct buffer *text);

/* Sets the exit status to use if the reader of standard output has gone; initially EXIT_DONE. */
void output_set_verdict(enum exit_status status);
/* One line on standard error, after the program's name, with whatever it quotes made safe for a terminal. */
PRINTF_LIKE(1, 2) void complain(const char *format, ...);
/* The columns of the terminal on standard output; 0 if it is none, or does not say. */
int output_width(void);
