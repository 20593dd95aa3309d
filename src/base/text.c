#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <utf8proc.h>

static atomic_bool ascii;

void text_put_mended(struct buffer *out, struct bytes text)
{
    while (text.len)
        text_put(out, text_next(&text));
}

void text_set_ascii(bool only_ascii)
{
    ascii = only_ascii;
}

bool text_is_ascii(void)
{
    return ascii;
}

uint32_t text_next(struct bytes *text)
{
    utf8proc_int32_t character = text->data[0];
    const utf8proc_ssize_t len =
        character < 0x80 ? 1 : utf8proc_iterate(text->data, (utf8proc_ssize_t)MIN(text->len, 4), &character);
    *text = bytes_from(*text, len > 0 ? (size_t)len : 1);
    return len > 0 ? (uint32_t)character : REPLACEMENT_CHARACTER;
}

bool text_is_utf8(struct bytes text)
{
    while (text.len) {
        const size_t before = text.len;
        if (text_next(&text) == REPLACEMENT_CHARACTER && before - text.len == 1)
            return false;
    }
    return true;
}

void text_put(struct buffer *out, uint32_t character)
{
    uint8_t encoded[4];
    buffer_add(out, bytes_at(encoded, (size_t)utf8proc_encode_char((utf8proc_int32_t)character, encoded)));
}

int glyph_width(uint32_t glyph)
{
    return glyph < 0x7F ? 1 : utf8proc_charwidth((utf8proc_int32_t)glyph);
}

bool text_is_visible(uint32_t character)
{
    if (character < 0x80)
        return character >= 0x20 && character < 0x7F;
    switch (utf8proc_category((utf8proc_int32_t)character)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF: /* includes the overrides that reorder a line */
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return false;
    default:
        return true;
    }
}

static uint32_t look_alike(uint32_t character)
{
    static const uint_least32_t symbols[] = U"Δ─│┌┐└┘├┤┬┴┊╌┄┃▸▾…·×✕→←↑↓↺●■▲◆▼★◀○▁▂▃▄▅▆▇█░▒▓▏╯╰┼↔";
    static const char plain[] = "d-|+++++++':-.#>v~.xX><^vRo#^+v*<._.,-=+*#.:%|''+=";
    _Static_assert(COUNT_OF(symbols) == COUNT_OF(plain), "one look-alike for each symbol");
    for (size_t i = 0; ascii && character >= 0x80 && symbols[i]; i++)
        if (symbols[i] == character)
            return (uint8_t)plain[i];
    return character;
}

size_t text_next_glyphs(struct bytes *text, uint32_t glyphs[GLYPHS_PER_CHARACTER])
{
    const uint32_t character = look_alike(text_next(text));
    if (ascii && character == U'±') {
        glyphs[0] = '+';
        glyphs[1] = '-';
        return 2;
    }
    if (text_is_visible(character) && (character < 0x80 || !ascii)) {
        glyphs[0] = character;
        return 1;
    }
    char escape[GLYPHS_PER_CHARACTER];
    if (character == '\t' || character == '\n' || character == '\r')
        snprintf(escape, sizeof escape, "\\%c", "tn..r"[character - '\t']);
    else if (character < 0x80)
        snprintf(escape, sizeof escape, "\\x%02x", character);
    else
        snprintf(escape, sizeof escape, character > 0xFFFF ? "\\U%08x" : "\\u%04x", character);
    size_t count = 0;
    for (; escape[count]; count++)
        glyphs[count] = (uint8_t)escape[count];
    return count;
}

static int next_width(struct bytes *text)
{
    uint32_t glyphs[GLYPHS_PER_CHARACTER];
    const size_t count = text_next_glyphs(text, glyphs);
    return count == 1 ? glyph_width(glyphs[0]) : (int)count;
}

int text_width(struct bytes text)
{
    int width = 0;
    while (text.len && width < INT32_MAX / 4)
        width += next_width(&text);
    return width;
}

size_t text_fit(struct bytes text, int columns)
{
    for (struct bytes rest = text; rest.len;) {
        const size_t fitted = text.len - rest.len;
        columns -= next_width(&rest);
        if (columns < 0)
            return fitted;
    }
    return text.len;
}

void text_escape(struct buffer *out, struct bytes text)
{
    while (text.len) {
        uint32_t glyphs[GLYPHS_PER_CHARACTER];
        const size_t count = text_next_glyphs(&text, glyphs);
        for (size_t i = 0; i < count; i++)
            text_put(out, glyphs[i]);
    }
}

bool text_locale_is_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *const locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}
