#include "text/quoting.h"

#include "base/text.h"

#include <ctype.h>

/* Takes one character off the front, and returns its bytes. */
static struct bytes take_character(struct bytes *text, bool *printable)
{
    const struct bytes start = *text;
    const uint32_t character = text_next(text);
    *printable = character != REPLACEMENT_CHARACTER && character >= ' ' && text_is_visible(character) &&
                 (character < 0x80 || !text_is_ascii());
    return bytes_at(start.data, start.len - text->len);
}

bool is_printable(struct bytes text)
{
    bool printable = true;
    while (printable && text.len)
        take_character(&text, &printable);
    return printable;
}

void quote_with_escapes(struct buffer *out, struct bytes text, char quote)
{
    buffer_putc(out, quote);
    while (text.len) {
        bool printable;
        const struct bytes character = take_character(&text, &printable);
        buffer_repeat(out, "\\", character.data[0] == (uint8_t)quote || character.data[0] == '\\');
        if (printable)
            buffer_add(out, character);
        /* In octal, since shells differ on where a hexadecimal escape ends. */
        for (size_t i = 0; !printable && i < character.len; i++)
            buffer_printf(out, "\\%03o", character.data[i]);
    }
    buffer_putc(out, quote);
}

void quote_for_shell(struct buffer *out, struct bytes text)
{
    bool plain = text.len && text.data[0] != '=';
    for (size_t i = 0; plain && i < text.len; i++)
        plain = text.data[i] && text.data[i] < 0x80 && (isalnum(text.data[i]) || strchr("_-./:,+=@", text.data[i]));
    if (plain) {
        buffer_add(out, text);
    } else if (is_printable(text)) {
        buffer_putc(out, '\'');
        for (size_t i = 0; i < text.len; i++)
            buffer_add(out, text.data[i] == '\'' ? bytes_of("'\\''") : bytes_at(text.data + i, 1));
        buffer_putc(out, '\'');
    } else {
        buffer_putc(out, '$');
        quote_with_escapes(out, text, '\'');
    }
}

void quote_for_regex(struct buffer *out, struct bytes text)
{
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t byte = text.data[i];
        if (byte <= ' ') {
            buffer_printf(out, "\\x%02x", byte);
        } else {
            buffer_repeat(out, "\\", strchr("\\^$.|?*+()[]{}", byte) != NULL);
            buffer_putc(out, (char)byte);
        }
    }
}
