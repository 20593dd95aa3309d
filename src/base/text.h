/* Untrusted bytes as text that is safe to show. */
#pragma once

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD, GLYPHS_PER_CHARACTER = 12 };

/* Takes one character off the front of non-empty text. A byte that is not UTF-8 gives U+FFFD. */
uint32_t text_next(struct bytes *text);
bool text_is_utf8(struct bytes text);
void text_put(struct buffer *out, uint32_t character);
/* Appends the text, with U+FFFD for each byte that is not UTF-8. */
void text_put_mended(struct buffer *out, struct bytes text);

/* Limits all display to ASCII. Set it before anything is drawn. */
void text_set_ascii(bool only_ascii);
bool text_is_ascii(void);

/* False for controls, and for characters that take no space but change how their neighbours show. */
bool text_is_visible(uint32_t character);
/* Columns on a terminal: 0, 1 or 2. */
int glyph_width(uint32_t glyph);
/* Takes one character off the front of non-empty text and gives the glyphs to show for it: itself, or an escape such as
 * \x1b if it is a control or invisible. In ASCII, the symbols that we draw with get look-alikes and other characters
 * are escaped. Returns the count. */
size_t text_next_glyphs(struct bytes *text, uint32_t glyphs[GLYPHS_PER_CHARACTER]);
/* Columns that the text takes once escaped. */
int text_width(struct bytes text);
/* Bytes of the longest prefix of the text that fits in `columns`. */
size_t text_fit(struct bytes text, int columns);
void text_escape(struct buffer *out, struct bytes text);

/* Whether the environment's locale variables ask for UTF-8, whether or not that locale is installed. */
bool text_locale_is_utf8(void);
