/* A borrowed run of bytes, and little-endian loads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers in files are loaded without swapping");

struct bytes {
    const uint8_t *data;
    size_t len;
};

/* A range of a file. */
struct extent {
    uint64_t offset, len;
};

static inline struct bytes bytes_at(const void *data, size_t len)
{
    return (struct bytes){data, len};
}

static inline struct bytes bytes_of(const char *text)
{
    return bytes_at(text, strlen(text));
}

static inline struct bytes bytes_from(struct bytes b, size_t offset)
{
    return offset ? bytes_at(b.data + offset, b.len - offset) : b;
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool bytes_is(struct bytes b, const char *text)
{
    return bytes_equal(b, bytes_of(text));
}

static inline bool bytes_starts(struct bytes b, const char *prefix)
{
    return b.len >= strlen(prefix) && bytes_is(bytes_at(b.data, strlen(prefix)), prefix);
}

static inline bool bytes_ends(struct bytes b, const char *suffix)
{
    return b.len >= strlen(suffix) && bytes_is(bytes_from(b, b.len - strlen(suffix)), suffix);
}

static inline bool bytes_is_any_case(struct bytes b, const char *text)
{
    return b.len == strlen(text) && strncasecmp((const char *)b.data, text, b.len) == 0;
}

/* Where the text first lies in it, or NULL. */
static inline const uint8_t *bytes_find(struct bytes b, const char *text)
{
    return b.len ? memmem(b.data, b.len, text, strlen(text)) : NULL;
}

static inline bool bytes_has(struct bytes b, const char *text)
{
    return bytes_find(b, text) != NULL;
}

/* Returns what comes before the first `separator` and leaves what follows it in *rest; all of it if there is none. */
static inline struct bytes bytes_cut(struct bytes *rest, char separator)
{
    const uint8_t *const found = rest->len ? memchr(rest->data, separator, rest->len) : NULL;
    const struct bytes head = bytes_at(rest->data, found ? (size_t)(found - rest->data) : rest->len);
    *rest = found ? bytes_at(found + 1, rest->len - head.len - 1) : bytes_from(*rest, rest->len);
    return head;
}

/* What follows the last `separator`; all of it if there is none. */
static inline struct bytes bytes_after_last(struct bytes b, char separator)
{
    const uint8_t *const found = b.len ? memrchr(b.data, separator, b.len) : NULL;
    return bytes_from(b, found ? (size_t)(found + 1 - b.data) : 0);
}

/* The length of the first line with its end, which is \n, \r\n or \r. 0 if it has no end. */
static inline size_t bytes_line_len(struct bytes text)
{
    /* Search in pieces: otherwise, in a text with no \n, every line would cost a scan of all the rest. */
    enum { PIECE = 512 };
    for (size_t at = 0; at < text.len; at += PIECE) {
        const uint8_t *const piece = text.data + at;
        const size_t len = text.len - at < PIECE ? text.len - at : PIECE;
        const uint8_t *const feed = memchr(piece, '\n', len);
        const uint8_t *const cr = memchr(piece, '\r', feed ? (size_t)(feed - piece) : len);
        if (!cr && !feed)
            continue;
        const size_t end = (size_t)((cr ? cr : feed) + 1 - text.data);
        return end + (cr && end < text.len && text.data[end] == '\n');
    }
    return 0;
}

/* Returns the first line with its end, and leaves what follows it in *rest; all of it if it has no end. */
static inline struct bytes bytes_cut_line(struct bytes *rest)
{
    const size_t len = bytes_line_len(*rest);
    const struct bytes line = bytes_at(rest->data, len ? len : rest->len);
    *rest = bytes_from(*rest, line.len);
    return line;
}

/* Without the spaces, tabs and line ends around it. */
static inline struct bytes bytes_trim(struct bytes b)
{
    while (b.len && (b.data[0] == ' ' || (b.data[0] >= '\t' && b.data[0] <= '\r')))
        b = bytes_from(b, 1);
    while (b.len && (b.data[b.len - 1] == ' ' || (b.data[b.len - 1] >= '\t' && b.data[b.len - 1] <= '\r')))
        b.len--;
    return b;
}

static inline bool bytes_is_among(struct bytes b, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes_is(b, texts[i]))
            return true;
    return false;
}

#define BYTES_IS_AMONG(b, array) bytes_is_among(b, array, sizeof(array) / sizeof *(array))

/* 0 past the end. */
static inline uint8_t byte_at(struct bytes b, size_t at)
{
    return at < b.len ? b.data[at] : 0;
}

static inline bool byte_is_in(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static inline bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

/* Without a numeric suffix: dense_12 gives dense. */
static inline struct bytes bytes_unnumbered(struct bytes b)
{
    size_t len = b.len;
    while (len && is_digit(b.data[len - 1]))
        len--;
    return len > 1 && len < b.len && b.data[len - 1] == '_' ? bytes_at(b.data, len - 1) : b;
}

#define DEFINE_LOAD(function, type)             \
    static inline type function(const void *at) \
    {                                           \
        type value;                             \
        memcpy(&value, at, sizeof value);       \
        return value;                           \
    }
DEFINE_LOAD(load_u16, uint16_t)
DEFINE_LOAD(load_u32, uint32_t)
DEFINE_LOAD(load_u64, uint64_t)
DEFINE_LOAD(load_f32, float)
DEFINE_LOAD(load_f64, double)
#undef DEFINE_LOAD

enum { VARINT_MAX = 10 };

/* Writes seven bits a byte, low bits first, and returns the end. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}
