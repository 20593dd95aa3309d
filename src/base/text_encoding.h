/* Text files as people's editors and shells save them. */
#pragma once

#include "base/buffer.h"

/* By its byte-order mark. */
static inline bool text_is_utf16(struct bytes file)
{
    return bytes_starts(file, "\xFF\xFE") || bytes_starts(file, "\xFE\xFF");
}

/* The length of UTF-8's byte-order mark, if the text starts with one; else 0. */
static inline size_t text_utf8_mark_len(struct bytes text)
{
    return bytes_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
}

/* The text in UTF-8, without a byte-order mark. UTF-16 is converted into `spare`; anything else is borrowed. */
struct bytes text_to_utf8(struct bytes file, struct buffer *spare);
/* Whether bytes from text_to_utf8 have no control characters other than whitespace. */
bool text_is_plain(struct bytes text);
/* Takes the inside of a C or Python string literal off the front of `in`, up to but not including `quote`, a line's end
 * or the end of the text, and appends the unescaped text. False at a bad escape, with `in` on its backslash. */
bool unescape(struct bytes *in, uint8_t quote, struct buffer *out);
