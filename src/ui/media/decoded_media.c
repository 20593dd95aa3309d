#include "ui/media/decoded_media.h"

#include "base/limits.h"
#include "data/image.h"

static const char *decode_sample(struct decoded_item *s, size_t kept_pixels, uint64_t *pixels_left, struct arena *arena)
{
    const uint64_t pixels = (uint64_t)s->item.width * s->item.height;
    struct error err;
    if (s->item.format == MEDIA_GIF || s->item.format == MEDIA_WAV)
        return NULL;
    if (pixels <= LIMIT_IMAGE_PIXELS && pixels > *pixels_left)
        return "past the limit on one entry's pixels";
    *pixels_left -= pixels <= LIMIT_IMAGE_PIXELS ? pixels : 0;
    if (image_decode(&s->item, kept_pixels, arena, &s->picture, &err))
        return NULL;
    return (const char *)arena_copy(arena, bytes_of(err.text)).data;
}

void *decoded_media_make(struct cached_entry *p, const struct logged_value values[2])
{
    enum { LONGEST_LABEL = 256 };
    struct media_items items;
    if (!media_from_value(&values[0], &p->arena, &items, &p->error))
        return NULL;
    const bool is_audio = values[0].form == FORM_AUDIO || values[0].tensor.shape.rank == 2;
    struct decoded_item *const samples = ARENA_NEW(&p->arena, struct decoded_item, items.len);
    uint64_t pixels_left = LIMIT_ENTRY_PIXELS;
    for (size_t i = 0; i < items.len; i++) {
        struct decoded_item *const s = &samples[i];
        s->item = items.at[i];
        s->fault = is_audio ? NULL : decode_sample(s, p->key.size / items.len, &pixels_left, &p->arena);
        s->item.encoded.data = NULL;
        s->item.label = arena_copy(&p->arena, bytes_at(s->item.label.data, MIN(s->item.label.len, LONGEST_LABEL)));
    }
    struct decoded_media *const media = ARENA_NEW(&p->arena, struct decoded_media, 1);
    *media = (struct decoded_media){samples, items.len};
    return media;
}

void decoded_item_describe(const struct decoded_item *s, struct buffer *out)
{
    const struct media_item *const item = &s->item;
    buffer_puts(out, item->format == MEDIA_UNKNOWN ? "unknown format" : media_format_name(item->format));
    if (item->width)
        buffer_printf(out, " %u×%u", item->width, item->height);
    if (item->sample_rate)
        buffer_printf(out, " %s s, %s Hz, %s", human_real(item->seconds, 3).text, human_grouped(item->sample_rate).text,
                      human_plural(item->channels, "channel").text);
    buffer_printf(out, ", %s", human_bytes(item->encoded.len).text);
}
