#include "format/console/outputs.h"

#include "base/hash.h"
#include "base/words.h"
#include "data/place.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum { WORDS_OF_CONTEXT = 6 };

bool outputs_may_be_in(struct bytes skeleton)
{
    return text_mentions(skeleton, "out log sav writ wrot dir folder sync stor view _id hydra");
}

static bool is_separator(uint8_t byte)
{
    return byte <= ' ' || strchr("'\"`=,;()[]{}<>|", byte);
}

/* Takes off what comes before the next token, with any colours. */
static struct bytes take_gap(struct bytes *rest)
{
    size_t len = 0;
    while (len < rest->len && is_separator(rest->data[len])) {
        const bool is_escape = rest->data[len++] == '\033';
        while (is_escape && len < rest->len && !isalpha(rest->data[len++]))
            continue;
    }
    const struct bytes gap = bytes_at(rest->data, len);
    *rest = bytes_from(*rest, len);
    return gap;
}

static struct bytes take_token(struct bytes *rest)
{
    struct bytes token = bytes_at(rest->data, 0);
    while (token.len < rest->len && !is_separator(rest->data[token.len]))
        token.len++;
    *rest = bytes_from(*rest, token.len);
    return token;
}

static struct bytes place_in(struct bytes token)
{
    while (bytes_ends(token, ".") || bytes_ends(token, ":") || bytes_ends(token, "!"))
        token.len--;
    return place_of_job(token);
}

/* Hydra announces each job of a sweep by its overrides, which are its title. Empty for any other line. */
static struct bytes announced_title(struct bytes line)
{
    const uint8_t *const colon = bytes_has(line, "[HYDRA] \t#") ? bytes_find(line, " : ") : NULL;
    return colon ? bytes_trim(bytes_from(line, (size_t)(colon - line.data) + strlen(" : "))) : bytes_of("");
}

static void add_place(struct outputs_seen *seen, struct bytes place, struct batch_builder *out)
{
    const uint64_t hash = hash_bytes(place);
    if (!place.len || place.len > LIMIT_JOB_OUTPUT_BYTES || seen->count == LIMIT_JOB_OUTPUTS)
        return;
    for (size_t i = 0; i < seen->count; i++)
        if (seen->hashes[i] == hash)
            return;
    seen->hashes[seen->count++] = hash;
    batch_stream_add(batch_stream_for(out, name_intern(place), KIND_OUTPUT), 0, NAN, number_i64(0));
}

void outputs_take_line(struct outputs_seen *seen, struct bytes line, struct batch_builder *out)
{
    const uint8_t *starts[WORDS_OF_CONTEXT];
    struct bytes previous = bytes_of("");
    const struct bytes title = announced_title(line);
    add_place(seen, title, out);
    for (size_t count = 0; line.len && !title.len;) {
        count = bytes_has(take_gap(&line), ",") ? 0 : count;
        const struct bytes token = take_token(&line);
        const bool has_slash = bytes_has(token, "/");
        if (count && (has_slash || bytes_is(previous, "to") || words_end_with_place(previous))) {
            const uint8_t *const first = starts[count < WORDS_OF_CONTEXT ? 0 : count % WORDS_OF_CONTEXT];
            if (words_introduce_output(bytes_at(first, (size_t)(token.data - first))))
                add_place(seen, place_in(token), out);
        }
        previous = token;
        if (has_slash)
            count = 0;
        else
            starts[count++ % WORDS_OF_CONTEXT] = token.data;
    }
}

void outputs_take_version(struct outputs_seen *seen, struct bytes line, struct batch_builder *out)
{
    enum { MOST_DIGITS = 9 };
    static const char key[] = "v_num: ";
    const uint8_t *const found = bytes_find(line, key);
    const struct bytes number = found ? bytes_from(line, (size_t)(found - line.data) + strlen(key)) : bytes_of("");
    int len = 0;
    while (len < MOST_DIGITS && is_digit(byte_at(number, (size_t)len)))
        len++;
    char place[sizeof VERSION_FOLDER_PREFIX + MOST_DIGITS];
    snprintf(place, sizeof place, VERSION_FOLDER_PREFIX "%.*s", len, (const char *)number.data);
    if (len)
        add_place(seen, bytes_of(place), out);
}
