#include "data/secrets.h"

#include "base/decimal.h"
#include "base/words.h"

#include <ctype.h>

enum { LONGEST_GAP = 32, LONGEST_SECRET = 4096 };

static bool is_shown;

void secrets_show(bool show)
{
    is_shown = show;
}

bool secrets_are_shown(void)
{
    return is_shown;
}

/* Removes from the text the first of the space-separated endings that it has. */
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

/* What a name implies about whether its value is a secret. */
enum secrecy {
    NO_SECRET,
    SECRET_IF_RANDOM, /* gemini_key, but not monitor_key */
    SECRET_IF_LONG,   /* bot_token, but not lang_token */
    SECRET_IF_TEXT,   /* hf_token, but not max_token */
    SECRET,
};

static enum secrecy secrecy_of_ending(struct bytes name)
{
    static const char owners[] = "api access secret private auth account license subscription encryption hf hub "
                                 "huggingface wandb comet neptune openai anthropic kaggle aws github session";
    static const char vocabulary[] = "bos eos eot pad padding unk unknown sep cls mask start begin end stop special "
                                     "image video audio vision blank delimiter placeholder initializer instance class "
                                     "think prompt response first last next per max";
    const struct joined_words joined = words_join(name);
    struct bytes rest = bytes_of(joined.text);
    if (take_ending(&rest, "password passwd passphrase"))
        return SECRET;
    if (take_ending(&rest, "token"))
        return take_ending(&rest, owners)       ? SECRET_IF_TEXT
               : take_ending(&rest, vocabulary) ? NO_SECRET
                                                : SECRET_IF_LONG;
    if (take_ending(&rest, "keys key keyid tokens"))
        return take_ending(&rest, owners) ? SECRET_IF_TEXT : SECRET_IF_RANDOM;
    if (take_ending(&rest, "secret secrets credentials credential authorization cookie webhook pwd smtppass dbpass"))
        return SECRET_IF_TEXT;
    return take_ending(&rest, "sig signature pass") ? SECRET_IF_RANDOM : NO_SECRET;
}

/* The words that mark a secret need not be last, as in secrets/openai and hf_token_write. But hf_token_file is not a
 * secret. */
static enum secrecy secrecy_of(struct bytes name)
{
    enum { LONGEST = 128 };
    name = bytes_from(name, name.len - MIN(name.len, LONGEST));
    if (!text_mentions(name, "pass pwd token key secret cred auth cookie webhook sig"))
        return NO_SECRET;
    enum secrecy most = NO_SECRET;
    struct bytes rest = name;
    for (struct bytes word; (word = word_next(&rest)).len;) {
        const enum secrecy own = secrecy_of_ending(bytes_at(name.data, name.len - rest.len));
        const bool describes = word_is_in(word, "file path dir type mode name env length len size");
        most = describes ? NO_SECRET
                         : MAX(most, !rest.len               ? own
                                     : own >= SECRET_IF_TEXT ? SECRET_IF_TEXT
                                                             : MIN(own, SECRET_IF_RANDOM));
    }
    return most;
}

/* Nothing at all, or a tokenizer's <pad> or [CLS]. */
static bool is_harmless(struct bytes value)
{
    return !value.len || word_is_in(value, "none null true false") ||
           (bytes_starts(value, "<") && bytes_ends(value, ">")) ||
           (bytes_starts(value, "[") && bytes_ends(value, "]") && isupper(value.data[1]));
}

/* Whether it has a long run of letters with digits among them. */
static bool looks_random(struct bytes value)
{
    enum { SHORTEST = 16 };
    for (struct bytes word; (word = word_next(&value)).len;)
        for (size_t i = 0; word.len >= SHORTEST && i < word.len; i++)
            if (isdigit(word.data[i]))
                return true;
    return false;
}

static bool hides(enum secrecy secrecy, struct bytes value)
{
    enum { SHORTEST_TOKEN = 6 };
    if (!secrecy || is_harmless(value))
        return false;
    if (secrecy == SECRET_IF_RANDOM)
        return looks_random(value);
    return secrecy == SECRET ||
           (!decimal_parse(value, &(double){0}) && (secrecy == SECRET_IF_TEXT || value.len >= SHORTEST_TOKEN));
}

static size_t span_until(struct bytes text, const char *stops)
{
    size_t len = 0;
    while (len < text.len && !byte_is_in(text.data[len], stops))
        len++;
    return len;
}

/* Each of these is given a word and the text after it, and finds a secret's place from the word's start. */

static struct extent url_secret(struct bytes word, struct bytes after)
{
    enum { LONGEST_LOGIN = 512 };
    if (!bytes_starts(after, "://"))
        return (struct extent){0};
    const size_t start = word.len + strlen("://");
    struct bytes url = bytes_from(after, strlen("://"));
    url.len = span_until(bytes_at(url.data, MIN(url.len, LONGEST_LOGIN)), " \t\r\n\"'");
    const size_t name = span_until(url, ":/@");
    const struct bytes rest = bytes_from(url, MIN(name + 1, url.len));
    if (bytes_starts(url, "hooks.slack.com/") || bytes_starts(url, "discord.com/api/webhooks/"))
        return (struct extent){start + name + 1, rest.len};
    if (name < url.len && url.data[name] == '@') /* a token in place of the user */
        return looks_random(bytes_at(url.data, name)) ? (struct extent){start, name} : (struct extent){0};
    /* A port is not a password, though an @ may come later. */
    const bool is_port = decimal_parse(bytes_at(rest.data, span_until(rest, "/")), &(double){0});
    const uint8_t *const at =
        name < url.len && url.data[name] == ':' && !is_port ? memrchr(rest.data, '@', rest.len) : NULL;
    return at ? (struct extent){start + name + 1, (size_t)(at - rest.data)} : (struct extent){0};
}

static struct extent known_key(struct bytes word)
{
    enum { SHORTEST = 24 };
    static const char *const prefixes[] = {"hf_",  "sk-",         "gsk_",  "AIza",     "ghp_",
                                           "gho_", "github_pat_", "xoxb-", "wandb_v1_"};
    for (size_t i = 0; word.len >= SHORTEST && i < COUNT_OF(prefixes); i++) {
        if (!bytes_starts(word, prefixes[i]))
            continue;
        /* A key has one long run of letters and digits, unlike hf_model_name_or_path. */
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
    for (; gap < MIN(after.len, LONGEST_GAP) && byte_is_in(after.data[gap], " \"'=:|,"); gap++)
        is_assigned = is_assigned || byte_is_in(after.data[gap], "=:|");
    const enum secrecy secrecy = gap && is_assigned ? secrecy_of(word) : NO_SECRET;
    if (!secrecy)
        return (struct extent){0};
    const uint8_t opening = after.data[gap - 1];
    const char *const stops = opening == '"' ? "\"\n" : opening == '\'' ? "'\n" : " \t\r\n\"',|&;)]}";
    const struct bytes rest = bytes_from(after, gap);
    const size_t scheme = bytes_starts(rest, "Bearer ")  ? strlen("Bearer ")
                          : bytes_starts(rest, "Basic ") ? strlen("Basic ")
                                                         : 0;
    const struct bytes value = bytes_at(
        rest.data + scheme, span_until(bytes_at(rest.data + scheme, MIN(rest.len - scheme, LONGEST_SECRET)), stops));
    /* There is no value if an option is followed by another option, or an empty string by the next name. */
    const bool is_absent = bytes_starts(value, "--") || (!bytes_starts(word, "--") && memchr(after.data, ',', gap));
    /* In "the next token: word" it is a word of prose. */
    const bool is_prose = bytes_is(word, "token") && (bytes_starts(after, ": ") || bytes_starts(after, " = "));
    return !is_absent && hides(is_prose ? SECRET_IF_RANDOM : secrecy, value)
               ? (struct extent){word.len + gap + scheme, value.len}
               : (struct extent){0};
}

struct bytes secrets_mask_text(struct bytes text, struct buffer *spare)
{
    size_t copied = 0;
    buffer_truncate(spare, 0);
    for (size_t at = 0; at < text.len && !is_shown;) {
        struct bytes word = bytes_at(text.data + at, 0);
        while (at + word.len < text.len && (isalnum(word.data[word.len]) || byte_is_in(word.data[word.len], "_-")))
            word.len++;
        const struct bytes after = bytes_from(text, at + word.len);
        struct extent secret = url_secret(word, after);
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
    return !is_shown && hides(secrecy_of(name), text) ? bytes_of(SECRET_MASK) : secrets_mask_text(text, spare);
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
