#include "base/words.h"

#include <ctype.h>

static bool is_in_word(uint8_t byte)
{
    return isalnum(byte) || byte >= 0x80;
}

struct bytes word_next(struct bytes *text)
{
    while (text->len && !is_in_word(text->data[0]))
        *text = bytes_from(*text, 1);
    struct bytes word = bytes_at(text->data, 0);
    while (word.len < text->len && is_in_word(text->data[word.len]))
        word.len++;
    *text = bytes_from(*text, word.len);
    return word;
}

static bool starts_with(const uint8_t *text, struct bytes listed)
{
    size_t same = 0;
    while (same < listed.len && tolower(text[same]) == listed.data[same])
        same++;
    return same == listed.len;
}

int word_position(struct bytes word, const char *list)
{
    char lower[64];
    if (!word.len || word.len >= sizeof lower)
        return -1;
    for (size_t i = 0; i < word.len; i++) {
        if (word.data[i] <= ' ')
            return -1;
        lower[i] = (char)(word.data[i] | ((uint8_t)(word.data[i] - 'A') < 26) << 5);
    }
    lower[word.len] = '\0';
    const char *found = strstr(list, lower);
    while (found && ((found > list && found[-1] != ' ') || (found[word.len] && found[word.len] != ' ')))
        found = strstr(found + 1, lower);
    int position = found ? 0 : -1;
    for (; found && list < found; list++)
        position += *list == ' ';
    return position;
}

bool words_include(struct bytes text, const char *list)
{
    for (struct bytes word; (word = word_next(&text)).len;)
        if (word_is_in(word, list))
            return true;
    return false;
}

bool text_mentions(struct bytes text, const char *list)
{
    for (struct bytes rest = bytes_of(list); rest.len;) {
        const struct bytes listed = bytes_cut(&rest, ' ');
        for (size_t at = 0; at + listed.len <= text.len; at++)
            if ((text.data[at] | 0x20) == (listed.data[0] | 0x20) && starts_with(text.data + at, listed))
                return true;
    }
    return false;
}

struct joined_words words_join(struct bytes text)
{
    struct joined_words joined = {0};
    size_t start = sizeof joined.text - 1;
    for (size_t i = text.len; i-- > 0 && start > 0;)
        if (is_in_word(text.data[i]))
            joined.text[--start] = (char)tolower(text.data[i]);
    memmove(joined.text, joined.text + start, sizeof joined.text - start);
    return joined;
}
