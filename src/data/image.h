/* PNG and JPEG, through their libraries. Any thread. */
#pragma once

#include "data/media.h"
#include "data/picture.h"

/* Decodes the image, over grey where it is transparent, and shrinks it by the least whole factor that leaves no more
 * than `most_pixels`. The result lives in the arena. */
bool image_decode(const struct media_item *item, size_t most_pixels, struct arena *arena, struct picture *out,
                  struct error *err);
