#include "data/media.h"

#include "base/limits.h"

static const struct {
    const char *name, *extension;
} media_formats[] = {[MEDIA_UNKNOWN] = {"unknown", "bin"},
                     [MEDIA_PNG] = {"png", "png"},
                     [MEDIA_JPEG] = {"jpeg", "jpg"},
                     [MEDIA_GIF] = {"gif", "gif"},
                     [MEDIA_WAV] = {"wav", "wav"}};

const char *media_format_name(enum media_format format)
{
    return media_formats[format].name;
}

const char *media_extension(enum media_format format)
{
    return media_formats[format].extension;
}

static uint32_t load_big_u16(const uint8_t *at)
{
    return __builtin_bswap16(load_u16(at));
}

static void read_png_header(struct bytes b, struct media_item *item)
{
    enum { NAME_AT = 12, WIDTH_AT = 16, HEIGHT_AT = 20, END = 24 };
    if (b.len >= END && bytes_starts(bytes_from(b, NAME_AT), "IHDR")) {
        item->width = __builtin_bswap32(load_u32(b.data + WIDTH_AT));
        item->height = __builtin_bswap32(load_u32(b.data + HEIGHT_AT));
    }
}

static void read_gif_header(struct bytes b, struct media_item *item)
{
    enum { WIDTH_AT = 6, HEIGHT_AT = 8, END = 10 };
    if (b.len >= END) {
        item->width = load_u16(b.data + WIDTH_AT);
        item->height = load_u16(b.data + HEIGHT_AT);
    }
}

/* The markers C0 to CF start a frame, except for three that define tables. */
static bool starts_jpeg_frame(uint8_t marker)
{
    return (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

static void read_jpeg_header(struct bytes b, struct media_item *item)
{
    enum { MARK = 0xFF, LENGTH_AT = 2, HEIGHT_AT = 5, WIDTH_AT = 7, END = 9 };
    for (size_t at = 2; at + END <= b.len;) {
        if (b.data[at] != MARK || b.data[at + 1] == MARK || b.data[at + 1] == 0) {
            at++; /* padding, or a stray byte */
            continue;
        }
        if (starts_jpeg_frame(b.data[at + 1])) {
            item->height = load_big_u16(b.data + at + HEIGHT_AT);
            item->width = load_big_u16(b.data + at + WIDTH_AT);
            return;
        }
        at += LENGTH_AT + load_big_u16(b.data + at + LENGTH_AT);
    }
}

static void read_wav_header(struct bytes b, struct media_item *item)
{
    enum { FIRST_CHUNK = 12, CHUNK_HEAD = 8, CHANNELS_AT = 2, RATE_AT = 4, BYTE_RATE_AT = 8, FORMAT_END = 12 };
    uint32_t byte_rate = 0;
    for (size_t at = FIRST_CHUNK; at + CHUNK_HEAD <= b.len;) {
        const struct bytes chunk = bytes_from(b, at);
        const uint8_t *const body = chunk.data + CHUNK_HEAD;
        const size_t len = MIN(load_u32(chunk.data + 4), chunk.len - CHUNK_HEAD);
        if (bytes_starts(chunk, "fmt ") && len >= FORMAT_END) {
            item->channels = load_u16(body + CHANNELS_AT);
            item->sample_rate = load_u32(body + RATE_AT);
            byte_rate = load_u32(body + BYTE_RATE_AT);
        } else if (bytes_starts(chunk, "data") && byte_rate) {
            item->seconds = (double)len / byte_rate;
        }
        at += CHUNK_HEAD + len + len % 2;
    }
}

struct media_item media_identify(struct bytes encoded)
{
    enum { RIFF_TYPE_AT = 8 };
    struct media_item item = {.encoded = encoded, .label = bytes_of("")};
    if (bytes_starts(encoded, "\x89PNG\r\n\x1A\n")) {
        item.format = MEDIA_PNG;
        read_png_header(encoded, &item);
    } else if (bytes_starts(encoded, "\xFF\xD8\xFF")) {
        item.format = MEDIA_JPEG;
        read_jpeg_header(encoded, &item);
    } else if (bytes_starts(encoded, "GIF87a") || bytes_starts(encoded, "GIF89a")) {
        item.format = MEDIA_GIF;
        read_gif_header(encoded, &item);
    } else if (encoded.len > RIFF_TYPE_AT && bytes_starts(encoded, "RIFF") &&
               bytes_starts(bytes_from(encoded, RIFF_TYPE_AT), "WAVE")) {
        item.format = MEDIA_WAV;
        read_wav_header(encoded, &item);
    }
    return item;
}

/* An image tensor is a list: width, height, then the images. An audio tensor has rows of a clip and its label. */
static bool from_tensor(const struct tensor *t, struct arena *arena, struct media_items *out, struct error *err)
{
    enum { BEFORE_IMAGES = 2, AUDIO_COLUMNS = 2 };
    if (t->fault)
        return FAIL(err, "%s", t->fault);
    const bool images = t->shape.rank == 1 && t->count >= BEFORE_IMAGES;
    const bool audio = t->shape.rank == 2 && t->shape.sizes[1] == AUDIO_COLUMNS;
    if (t->dtype != DTYPE_STRING || !(images || audio || !t->count))
        return FAIL(err, "the tensor holds neither images nor audio");
    const uint64_t count = images ? t->count - BEFORE_IMAGES : t->count / AUDIO_COLUMNS;
    if (count > LIMIT_MEDIA_ITEMS)
        return FAIL(err, "more images or clips in one entry than the limit of %d", LIMIT_MEDIA_ITEMS);
    struct media_item *const items = ARENA_NEW(arena, struct media_item, count);
    for (size_t i = 0; i < count; i++) {
        const struct bytes encoded = tensor_string(t, images ? BEFORE_IMAGES + i : AUDIO_COLUMNS * i);
        /* A tensor that stores too few strings repeats the last, whose header is read once. */
        items[i] = i && encoded.data == items[i - 1].encoded.data && encoded.len == items[i - 1].encoded.len
                       ? items[i - 1]
                       : media_identify(encoded);
        if (audio)
            items[i].label = tensor_string(t, AUDIO_COLUMNS * i + 1);
    }
    *out = (struct media_items){items, count};
    return true;
}

bool media_from_value(const struct logged_value *value, struct arena *arena, struct media_items *out, struct error *err)
{
    if (value->form == FORM_TENSOR)
        return from_tensor(&value->tensor, arena, out, err);
    if (value->form != FORM_IMAGE && value->form != FORM_AUDIO)
        return FAIL(err, "the value holds neither images nor audio");
    struct media_item *const item = ARENA_NEW(arena, struct media_item, 1);
    *item = media_identify(value->encoded);
    *out = (struct media_items){item, 1};
    return true;
}
