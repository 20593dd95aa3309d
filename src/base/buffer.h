/* A growable string of bytes, always followed by a NUL once it holds any. A zeroed one is empty. */
#pragma once

#include "base/alloc.h"
#include "base/bytes.h"

#include <stdarg.h>

struct buffer {
    char *at;
    size_t len, cap;
};

/* Makes room for `len` more bytes. */
void buffer_reserve(struct buffer *b, size_t len);

/* Lengthens the buffer and returns the new, unset part. */
static inline char *buffer_extend(struct buffer *b, size_t len)
{
    if (!b->at || b->cap - b->len <= len)
        buffer_reserve(b, len);
    char *const start = b->at + b->len;
    b->len += len;
    start[len] = '\0';
    return start;
}

static inline void buffer_add(struct buffer *b, struct bytes bytes)
{
    if (bytes.len)
        memcpy(buffer_extend(b, bytes.len), bytes.data, bytes.len);
}

static inline void buffer_putc(struct buffer *b, char c)
{
    *buffer_extend(b, 1) = c;
}
void buffer_add_base64(struct buffer *b, struct bytes bytes);
void buffer_puts(struct buffer *b, const char *text);

void buffer_repeat(struct buffer *b, const char *text, int64_t times);
PRINTF_LIKE(2, 3) void buffer_printf(struct buffer *b, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vprintf(struct buffer *b, const char *format, va_list args);
void buffer_truncate(struct buffer *b, size_t len);
void buffer_free(struct buffer *b);

static inline const char *buffer_text(const struct buffer *b)
{
    return b->at ? b->at : "";
}

static inline struct bytes buffer_bytes(const struct buffer *b)
{
    return bytes_at(buffer_text(b), b->len);
}
