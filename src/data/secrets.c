#include "data/secrets.h"

#include "base/words.h"

#include <ctype.h>

static bool is_shown;

void secrets_show(bool show)
{
    is_shown = show;
}

/* Takes the first of the endings that the text has off it. */
static bool take_ending(struct bytes *text, const char *endings)
{
    for (struct bytes rest = bytes_of(endings); rest.len;) {
        const struct bytes ending = bytes_cut(&rest, ' ');
        if (text->len >= ending.len && bytes_equal(bytes_from(*text, text->len - ending.len), ending)) {
            text->len -= ending.len;
            return true;
        }
    }
    return false;
}

enum secrecy {
    NO_SECRET,
    SECRET_IF_TEXT, /* max_token is a number, and hf_token is not */
    SECRET,
};

static enum secrecy secrecy_of(struct bytes name)
{
    static const char vocabulary[] = "bos eos eot pad padding unk unknown sep cls mask start begin end stop special "
                                     "image video audio vision blank delimiter placeholder initializer instance class "
                                     "think prompt response first last next per";
    const struct joined_words joined = words_join(name);
    struct bytes rest = bytes_of(joined.text);
    if (take_ending(&rest, "password passwd passphrase dbpass dbpwd secret"))
        return SECRET;
    if (take_ending(&rest, "token"))
        return take_ending(&rest, vocabulary) ? NO_SECRET : SECRET_IF_TEXT;
    if (take_ending(&rest, "keys key keyid"))
        return take_ending(&rest, "api access secret private auth account license subscription encryption wandb comet "
                                  "neptune openai anthropic hf kaggle aws")
                   ? SECRET
                   : NO_SECRET;
    return take_ending(&rest, "credentials credential authorization secrets cookie webhook webhookurl") ? SECRET_IF_TEXT
                                                                                                        : NO_SECRET;
}

/* Nothing at all, or a tokenizer's <pad> or [CLS]. */
static bool is_harmless(struct bytes value)
{
    return !value.len || word_is_in(value, "none null true false") ||
           (bytes_starts(value, "<") && bytes_ends(value, ">")) ||
           (bytes_starts(value, "[") && bytes_ends(value, "]") && isupper(value.data[1]));
}

static bool hides(struct bytes name, struct bytes value)
{
    const enum secrecy secrecy = secrecy_of(name);
    size_t digits = 0;
    while (digits < value.len && (isdigit(value.data[digits]) || value.data[digits] == '.'))
        digits++;
    return secrecy && !is_harmless(value) && (secrecy == SECRET || digits < value.len);
}

static bool is_among(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static size_t span_until(struct bytes text, const char *stops)
{
    size_t len = 0;
    while (len < text.len && !is_among(text.data[len], stops))
        len++;
    return len;
}

/* Each of these is given a word and the text after it, and finds a secret's place from the word's start. */

static struct extent url_password(struct bytes word, struct bytes after)
{
    if (!bytes_starts(after, "://"))
        return (struct extent){0};
    const struct bytes rest = bytes_from(after, strlen("://"));
    const uint8_t *const at = memrchr(rest.data, '@', span_until(rest, "/ \t\r\n\"'"));
    const uint8_t *const colon = at ? memchr(rest.data, ':', (size_t)(at - rest.data)) : NULL;
    return colon ? (struct extent){(size_t)(colon + 1 - word.data), (size_t)(at - colon - 1)} : (struct extent){0};
}

static struct extent known_key(struct bytes word)
{
    enum { SHORTEST = 24 };
    static const char *const prefixes[] = {"hf_", "sk-", "ghp_", "gho_", "github_pat_", "xoxb-", "wandb_v1_"};
    for (size_t i = 0; word.len >= SHORTEST && i < COUNT_OF(prefixes); i++) {
        if (!bytes_starts(word, prefixes[i]))
            continue;
        /* A key has one long run of letters and digits, which hf_model_name_or_path has not. */
        struct bytes rest = bytes_from(word, strlen(prefixes[i]));
        for (struct bytes part; (part = word_next(&rest)).len;)
            if (part.len >= SHORTEST)
                return (struct extent){0, word.len};
    }
    return (struct extent){0};
}

/* name=value, "name": "value", |name|value| and --name value. */
static struct extent named_value(struct bytes word, struct bytes after)
{
    bool is_assigned = bytes_starts(word, "--");
    size_t gap = 0;
    for (; gap < after.len && is_among(after.data[gap], " \"'=:|,"); gap++)
        is_assigned = is_assigned || is_among(after.data[gap], "=:|");
    if (!gap || !is_assigned || !secrecy_of(word))
        return (struct extent){0};
    const uint8_t opening = after.data[gap - 1];
    const char *const stops = opening == '"' ? "\"\n" : opening == '\'' ? "'\n" : " \t\r\n\"',|&;)]}";
    const struct bytes rest = bytes_from(after, gap);
    const struct bytes value = bytes_at(rest.data, span_until(rest, stops));
    /* After an option that takes no value comes the next option, and after an empty text the next name. */
    const bool is_absent = bytes_starts(value, "--") || (!bytes_starts(word, "--") && memchr(after.data, ',', gap));
    return !is_absent && hides(word, value) ? (struct extent){word.len + gap, value.len} : (struct extent){0};
}

struct bytes secrets_mask_text(struct bytes text, struct buffer *spare)
{
    size_t copied = 0;
    buffer_truncate(spare, 0);
    for (size_t at = 0; at < text.len && !is_shown;) {
        struct bytes word = bytes_at(text.data + at, 0);
        while (at + word.len < text.len && (isalnum(word.data[word.len]) || is_among(word.data[word.len], "_-")))
            word.len++;
        const struct bytes after = bytes_from(text, at + word.len);
        struct extent secret = url_password(word, after);
        secret = secret.len ? secret : known_key(word);
        secret = secret.len || !word.len ? secret : named_value(word, after);
        if (secret.len) {
            buffer_add(spare, bytes_at(text.data + copied, at + secret.offset - copied));
            buffer_puts(spare, SECRET_MASK);
            copied = at + secret.offset + secret.len;
        }
        at = MAX(copied, at + MAX(word.len, 1));
    }
    if (!copied)
        return text;
    buffer_add(spare, bytes_from(text, copied));
    return buffer_bytes(spare);
}

struct bytes secrets_mask_value(struct bytes name, struct bytes text, struct buffer *spare)
{
    return !is_shown && hides(name, text) ? bytes_of(SECRET_MASK) : secrets_mask_text(text, spare);
}

struct datum secrets_mask(struct bytes name, struct datum value)
{
    if (value.kind == DATUM_NUMBER && !is_shown && secrecy_of(name) == SECRET)
        return datum_text(name_of(SECRET_MASK));
    if (value.kind != DATUM_TEXT)
        return value;
    struct buffer spare = {0};
    const struct bytes masked = secrets_mask_value(name, name_bytes(value.text), &spare);
    value.text = masked.data == name_bytes(value.text).data ? value.text : name_intern(masked);
    buffer_free(&spare);
    return value;
}
