/* The images in a record, beside or below its text. */
#pragma once

#include "draw/canvas.h"
#include "load/fetch/dataset_text.h"
#include "text/regex.h"

/* Draws those whose feature matches, in room that it takes off the area. `text_rows` is what the text would like. */
void record_images_draw(struct area *a, const struct record_text *detail, struct regex *filter, size_t text_rows);
