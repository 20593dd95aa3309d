/* Gives messages the step of a bar that shows no values. Internal to the reader.
 *
 * HuggingFace prints no step, but writes each message through its bar, which is cleared first and drawn again after. If
 * the output is buffered, the messages come later and in bursts, but still in order. */
#pragma once

#include "format/console/reader.h"

void bar_take_frame(struct console_reader *r, const struct line_shape *s);
void bar_take_blank(struct console_reader *r, struct bytes text);
/* False if the line's values must be placed in another way. */
bool bar_take_message(struct console_reader *r, const struct line_shape *s, struct bytes text);
/* For every line that is not blank. */
void bar_after_line(struct console_reader *r, const struct line_shape *s);
