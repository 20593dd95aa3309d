/* One entry's images or audio clips, made ready to show. */
#pragma once

#include "base/limits.h"
#include "base/picture.h"
#include "format/media.h"
#include "ui/media/payloads.h"

/* Larger images are shrunk, so that all those on screen together keep no more than this. */
enum { MOST_KEPT_PIXELS = 2 << 20 };

struct sample {
    struct media_item item; /* of its encoded bytes, only the length is kept */
    struct picture picture; /* without pixels if there is nothing to draw */
    const char *fault;      /* why, if it is an image that should have been drawn */
};

struct album {
    const struct sample *samples;
    size_t len;
};

/* A payload decoder. The key's size is the number of pixels to keep. */
void *album_decode(struct payload *p, const struct logged_value values[2]);
/* Its format and size, such as "png 28×28, 312 B". */
void sample_describe(const struct sample *s, struct buffer *out);
