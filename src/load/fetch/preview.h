/* Values as short text for people. It may hold any character, so escape it for display as usual. */
#pragma once

#include "data/media.h"
#include "format/example/example.h"

struct preview {
    size_t room; /* bytes of text, after which the rest is left out */
    bool exact;  /* every digit of a float */
};

/* "text" in quotes, <PNG 32x32, 2.2 kB> for an image or a clip, and b'\xff\x00' for anything else. */
void preview_bytes(struct buffer *out, struct bytes bytes, size_t room);
/* PNG 32x32, 2.2 kB */
void preview_media(struct buffer *out, const struct media_item *item);
void preview_number(struct buffer *out, struct number n, bool exact);
/* "int64", "float sequence", or "-" for a feature that has no type. */
void preview_type(struct buffer *out, enum feature_type type, bool is_sequence);
/* Values separated by commas, each step of a sequence in brackets. False if some values were left out altogether. */
bool preview_feature(struct buffer *out, struct feature f, struct preview how);
