/* One entry's images or audio clips, made ready to show. */
#pragma once

#include "base/limits.h"
#include "data/media.h"
#include "data/picture.h"
#include "ui/media/entry_cache.h"

/* Larger images are shrunk, so that all those on screen together keep no more than this. */
enum { MOST_KEPT_PIXELS = 2 << 20 };

struct decoded_item {
    struct media_item item; /* of its encoded bytes, only the length is kept */
    struct picture picture; /* without pixels if there is nothing to draw */
    const char *fault;      /* why, if it is an image that should have been drawn */
};

struct decoded_media {
    const struct decoded_item *samples;
    size_t len;
};

/* A decoder for an entry_cache. The key's size is the number of pixels to keep. */
void *decoded_media_make(struct cached_entry *p, const struct logged_value values[2]);
/* Its format and size, such as "png 28×28, 312 B". */
void decoded_item_describe(const struct decoded_item *s, struct buffer *out);
