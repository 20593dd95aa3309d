#include "base/buffer.h"

#include "base/vec.h"

#include <stdio.h>

void buffer_reserve(struct buffer *b, size_t len)
{
    VEC_RESERVE(b, MAX(b->len + len + 1, 32));
}

void buffer_puts(struct buffer *b, const char *text)
{
    buffer_add(b, bytes_of(text));
}

void buffer_repeat(struct buffer *b, const char *text, int64_t times)
{
    for (int64_t i = 0; i < times; i++)
        buffer_puts(b, text);
}

void buffer_vprintf(struct buffer *b, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    const int len = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (len > 0)
        vsnprintf(buffer_extend(b, (size_t)len), (size_t)len + 1, format, args);
}

void buffer_printf(struct buffer *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(b, format, args);
    va_end(args);
}

void buffer_truncate(struct buffer *b, size_t len)
{
    b->len = len;
    if (b->at)
        b->at[len] = '\0';
}

void buffer_free(struct buffer *b)
{
    VEC_FREE(b);
}

void buffer_add_base64(struct buffer *b, struct bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.len; at += 3) {
        const size_t count = MIN(bytes.len - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        char *const encoded = buffer_extend(b, 4);
        for (size_t i = 0; i < 4; i++)
            encoded[i] = (char)(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}
