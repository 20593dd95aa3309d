/* The images or audio clips in a logged value, still encoded. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"

enum media_format { MEDIA_UNKNOWN, MEDIA_PNG, MEDIA_JPEG, MEDIA_GIF, MEDIA_WAV };

/* The numbers come from the item's own header, and are 0 if it does not give them. */
struct media_item {
    struct bytes encoded, label; /* borrowed; only audio has a label */
    enum media_format format;
    uint32_t width, height;
    uint32_t sample_rate, channels;
    double seconds;
};

struct media_items {
    const struct media_item *at;
    size_t len;
};

/* "png", "jpeg", "gif", "wav" or "unknown". */
const char *media_format_name(enum media_format format);
/* For a file name, without the dot. */
const char *media_extension(enum media_format format);
/* Detects the format from the bytes, and reads only the header. */
struct media_item media_identify(struct bytes encoded);
/* Takes an image, an audio clip, or a tensor of either; a tensor's shape says which. The list lives in the arena, and
 * the bytes are the value's. */
bool media_from_value(const struct logged_value *value, struct arena *arena, struct media_items *out,
                      struct error *err);
