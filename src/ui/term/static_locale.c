/* The UTF-8 locale of the static build.
 *
 * Curses converts and measures characters with the C library, and glibc reads even C.UTF-8 from files, which the
 * machine that the binary is copied to may lack, or have in another version's format. So the static link sends those
 * calls here (STATIC_LOCALE_CALLS in Makefile.am). No other link uses this file. */
#include "base/text.h"

#include <errno.h>
#include <langinfo.h>
#include <utf8proc.h>
#include <wchar.h>

#define IN_PLACE_OF(function) __asm__("__wrap_" #function)

const char *locale_name(int category, const char *wanted) IN_PLACE_OF(setlocale);
const char *locale_fact(nl_item item) IN_PLACE_OF(nl_langinfo);
int locale_width(wchar_t character) IN_PLACE_OF(wcwidth);
int locale_is_printable(wint_t character) IN_PLACE_OF(iswprint);
int locale_decode(wchar_t *out, const uint8_t *text, size_t len) IN_PLACE_OF(mbtowc);
int locale_measure(const uint8_t *text, size_t len) IN_PLACE_OF(mblen);
size_t locale_encode(uint8_t *out, wchar_t character) IN_PLACE_OF(wcrtomb);
size_t locale_encode_all(uint8_t *out, const wchar_t **text, size_t room) IN_PLACE_OF(wcsrtombs);

enum { LONGEST_ENCODING = 4 };

const char *locale_name(int category, const char *wanted)
{
    (void)category;
    (void)wanted;
    return "C.UTF-8";
}

const char *locale_fact(nl_item item)
{
    return item == CODESET ? "UTF-8" : "";
}

int locale_width(wchar_t character)
{
    return !character ? 0 : text_is_visible((uint32_t)character) ? glyph_width((uint32_t)character) : -1;
}

int locale_is_printable(wint_t character)
{
    return text_is_visible(character);
}

int locale_decode(wchar_t *out, const uint8_t *text, size_t len)
{
    if (!text)
        return 0;
    utf8proc_int32_t character;
    const utf8proc_ssize_t used = utf8proc_iterate(text, (utf8proc_ssize_t)MIN(len, LONGEST_ENCODING), &character);
    if (used <= 0) {
        errno = EILSEQ;
        return -1;
    }
    if (out)
        *out = (wchar_t)character;
    return character ? (int)used : 0;
}

int locale_measure(const uint8_t *text, size_t len)
{
    return locale_decode(NULL, text, len);
}

/* UTF-8 has no shift state, so this and the next ignore their last argument. */
size_t locale_encode(uint8_t *out, wchar_t character)
{
    if (!out)
        return 1;
    if (!utf8proc_codepoint_valid((utf8proc_int32_t)character)) {
        errno = EILSEQ;
        return (size_t)-1;
    }
    return (size_t)utf8proc_encode_char((utf8proc_int32_t)character, out);
}

size_t locale_encode_all(uint8_t *out, const wchar_t **text, size_t room)
{
    size_t total = 0;
    for (const wchar_t *at = *text;; at++) {
        uint8_t encoded[LONGEST_ENCODING];
        const size_t len = locale_encode(encoded, *at);
        if (len == (size_t)-1)
            return len;
        if (out && len > room - total)
            return total;
        if (out) {
            memcpy(out + total, encoded, len);
            *text = *at ? at + 1 : NULL;
        }
        if (!*at)
            return total;
        total += len;
    }
}
