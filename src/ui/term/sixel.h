/* Pictures in DEC's sixel format. */
#pragma once

#include "base/buffer.h"
#include "data/picture.h"
#include "draw/vector/raster.h"

/* Appends a picture for the cursor's place, with up to `registers` colours. Transparent pixels stay as they are on the
 * screen, and translucent ones are mixed with the background. */
void sixel_write(struct buffer *out, const struct raster *r, struct rgb background, int registers);
