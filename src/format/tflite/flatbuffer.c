#include "format/tflite/flatbuffer.h"

#include "base/human.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void flat_fail(struct flatbuffer *fb, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!fb->fault.text[0])
        vsnprintf(fb->fault.text, sizeof fb->fault.text, format, args);
    va_end(args);
}

bool flat_holds(struct flatbuffer *fb, uint64_t at, uint64_t len)
{
    const uint64_t size = fb->source->size;
    if (at <= size && len <= size - at)
        return true;
    if (!fb->fault.text[0])
        flat_fail(fb, "cut short or damaged: it has %s bytes, and refers to %s at offset %s", human_grouped(size).text,
                  human_grouped(len).text, human_grouped(at).text);
    return false;
}

/* NULL if it cannot be read. */
static const uint8_t *page_at(struct flatbuffer *fb, uint64_t number)
{
    uint8_t *const page = fb->pages + number % FLAT_PAGES * FLAT_PAGE_BYTES;
    if (fb->held[number % FLAT_PAGES] == number + 1)
        return page;
    const size_t len = MIN(FLAT_PAGE_BYTES, fb->source->size - MIN(number * FLAT_PAGE_BYTES, fb->source->size));
    const struct bytes read = source_read(fb->source, number * FLAT_PAGE_BYTES, len);
    if (!len || read.len != len) {
        flat_fail(fb, "%s", fb->source->error.text[0] ? fb->source->error.text : "cut short while it was being read");
        return NULL;
    }
    fb->held[number % FLAT_PAGES] = number + 1;
    return memcpy(page, read.data, len);
}

bool flat_copy(struct flatbuffer *fb, uint64_t at, size_t len, void *out)
{
    bool is_whole = flat_holds(fb, at, len);
    for (size_t done = 0, part; is_whole && done < len; done += part) {
        const size_t skip = (at + done) % FLAT_PAGE_BYTES;
        const uint8_t *const page = page_at(fb, (at + done) / FLAT_PAGE_BYTES);
        part = MIN(len - done, FLAT_PAGE_BYTES - skip);
        is_whole = page;
        if (page)
            memcpy((uint8_t *)out + done, page + skip, part);
    }
    if (!is_whole && len)
        memset(out, 0, len);
    return is_whole;
}

static uint64_t unsigned_at(struct flatbuffer *fb, uint64_t at, size_t size)
{
    uint64_t value = 0;
    flat_copy(fb, at, size, &value);
    return value;
}

static void fail_at(struct flatbuffer *fb, const char *what, uint64_t at)
{
    flat_fail(fb, "damaged: the %s at offset %" PRIu64 " is malformed", what, at);
}

/* Where the offset at that place leads, or 0. */
static uint64_t follow(struct flatbuffer *fb, uint64_t at)
{
    const uint64_t distance = unsigned_at(fb, at, 4);
    if (distance < 4)
        fail_at(fb, "offset", at);
    return distance >= 4 && flat_holds(fb, at + distance, 4) ? at + distance : 0;
}

/* A table starts with the distance back to its layout: two sizes, and then the place of each field. */
static struct flat_table table_at(struct flatbuffer *fb, uint64_t at)
{
    if (!at)
        return (struct flat_table){0};
    const int64_t layout = (int64_t)at - (int32_t)unsigned_at(fb, at, 4);
    const uint64_t sizes = layout >= 0 ? unsigned_at(fb, (uint64_t)layout, 4) : 0;
    const struct flat_table t = {at, (uint64_t)layout, (uint16_t)(sizes >> 16), (uint16_t)sizes};
    if (t.size < 4 || t.layout_size < 4 || t.layout_size % 2)
        fail_at(fb, "table", at);
    else if (flat_holds(fb, t.layout, t.layout_size) && flat_holds(fb, at, t.size))
        return t;
    return (struct flat_table){0};
}

struct flat_table flat_open(struct flatbuffer *fb, struct source *source)
{
    *fb = (struct flatbuffer){source, source->error, xmalloc((size_t)FLAT_PAGES * FLAT_PAGE_BYTES)};
    return table_at(fb, follow(fb, 0));
}

void flat_close(struct flatbuffer *fb)
{
    free(fb->pages);
}

/* 0 if the table lacks it. */
static uint64_t place_of(struct flatbuffer *fb, struct flat_table t, unsigned field, size_t size)
{
    const size_t entry = 4 + 2 * (size_t)field;
    const uint64_t skip = entry < t.layout_size ? unsigned_at(fb, t.layout + entry, 2) : 0;
    const bool fits = skip >= 4 && skip + size <= t.size;
    if (skip && !fits)
        fail_at(fb, "table", t.at);
    return fits ? t.at + skip : 0;
}

int64_t flat_int(struct flatbuffer *fb, struct flat_table t, unsigned field, size_t size, int64_t otherwise)
{
    const uint64_t at = place_of(fb, t, field, size);
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return at ? (int64_t)((unsigned_at(fb, at, size) ^ sign) - sign) : otherwise;
}

float flat_float(struct flatbuffer *fb, struct flat_table t, unsigned field)
{
    const int64_t bits = flat_int(fb, t, field, 4, 0);
    return load_f32(&bits);
}

static uint64_t target_of(struct flatbuffer *fb, struct flat_table t, unsigned field)
{
    const uint64_t at = place_of(fb, t, field, 4);
    return at ? follow(fb, at) : 0;
}

struct flat_table flat_child(struct flatbuffer *fb, struct flat_table t, unsigned field)
{
    return table_at(fb, target_of(fb, t, field));
}

struct flat_vector flat_list(struct flatbuffer *fb, struct flat_table t, unsigned field, size_t element_size)
{
    const uint64_t at = target_of(fb, t, field);
    const uint64_t count = at ? unsigned_at(fb, at, 4) : 0;
    return at && flat_holds(fb, at + 4, count * element_size) ? (struct flat_vector){at + 4, (uint32_t)count}
                                                              : (struct flat_vector){0};
}

struct flat_table flat_table_at(struct flatbuffer *fb, struct flat_vector v, uint64_t index)
{
    return table_at(fb, index < v.count ? follow(fb, v.at + 4 * index) : 0);
}

int32_t flat_int32_at(struct flatbuffer *fb, struct flat_vector v, size_t index)
{
    return (int32_t)unsigned_at(fb, v.at + 4 * index, 4);
}
