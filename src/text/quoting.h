/* Any bytes as one line of printable text that a shell, a regex or our own files read back exactly. */
#pragma once

#include "base/buffer.h"

/* UTF-8 with nothing invisible in it; ASCII, if the display is limited to that. */
bool is_printable(struct bytes text);
/* Between quotes, with C's escapes. */
void quote_with_escapes(struct buffer *out, struct bytes text, char quote);
/* As one word. What is not printable takes $'...', which bash, zsh and ksh know. No word can hold a zero byte. */
void quote_for_shell(struct buffer *out, struct bytes text);
/* As a part of a regex that matches this text. It has no spaces, which would end a term of a filter. */
void quote_for_regex(struct buffer *out, struct bytes text);
