#include "format/console/lexer.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "format/console/printed_number.h"
#include "format/console/terminal_text.h"

#include <math.h>

enum { MOST_CONTROLS = 3, SYMBOL_START = 0xE2, EMOJI_START = 0xF0 };

#define NO_BREAK_SPACE "\xC2\xA0"

struct lexer {
    const uint8_t *start, *at, *end;
    uint8_t *out;
    struct lexed_line *line;
    int brackets; /* open ones, counted from the start of a bar's times */
    int controls;
};

static inline bool is_letter(uint8_t c)
{
    return (uint8_t)((c | 0x20U) - 'a') < 26 || c == '_';
}

static inline uint8_t peek(const struct lexer *l, const uint8_t *at)
{
    return at < l->end ? *at : 0;
}

static inline uint8_t last_put(const struct lexer *l)
{
    return l->out > l->line->skeleton ? l->out[-1] : ' ';
}

/* `text` is in lower case. */
static inline bool has_put(const struct lexer *l, const char *text)
{
    const size_t len = strlen(text);
    if ((size_t)(l->out - l->line->skeleton) < len)
        return false;
    for (size_t i = 1; i <= len; i++)
        if ((*(l->out - i) | 0x20U) != (uint8_t)text[len - i])
            return false;
    return true;
}

static inline void put_number(struct lexer *l, double value, bool is_real)
{
    if (l->line->count == LIMIT_CONSOLE_NUMBERS) {
        l->line->is_unusual = true;
        l->at = l->end;
        return;
    }
    l->line->numbers[l->line->count++] = value;
    *l->out++ = is_real ? SKELETON_REAL : SKELETON_INTEGER;
}

/* As in "top 5 accuracy" and "lr(1e-4):". */
static inline bool is_in_name(const struct lexer *l, const uint8_t *end)
{
    return last_put(l) == '(' ? peek(l, end) == ')' && peek(l, end + 1) == ':' && !has_put(l, " (")
                              : last_put(l) == ' ' && (has_put(l, "top ") || has_put(l, " the "));
}

/* l->at is at its first digit. */
static inline void take_number(struct lexer *l, bool is_negative)
{
    const uint8_t *const first = l->at;
    const bool is_seconds = has_put(l, "#:#:");
    const struct printed_number n = read_number(first, l->end, is_seconds);
    l->at = n.end;
    if (is_in_name(l, n.end)) {
        l->out = mempcpy(l->out, first, (size_t)(n.end - first));
        return;
    }
    if (l->line->count < LIMIT_CONSOLE_NUMBERS)
        l->line->slots[l->line->count] = (struct number_slot){
            (uint32_t)(first - l->start), (uint32_t)(n.end - l->start), (uint8_t)n.form, is_negative, is_seconds};
    put_number(l, is_negative ? -n.value : n.value, n.form & (FORM_HAS_POINT | FORM_HAS_EXPONENT));
}

/* Takes nan or inf, if that is the next word. Megatron counts the "number of nan iterations". */
static bool take_nonfinite(struct lexer *l, const uint8_t *at, bool is_negative)
{
    size_t len = 0;
    while (len <= strlen("infinity") && skeleton_is_wordlike(peek(l, at + len)))
        len++;
    const struct bytes word = bytes_at(at, len);
    const bool is_nan = bytes_is_any_case(word, "nan");
    if (!(is_nan || bytes_is_any_case(word, "inf") || bytes_is_any_case(word, "infinity")) || has_put(l, "of "))
        return false;
    l->at = at + len;
    l->line->is_unusual = true;
    put_number(l, is_nan ? NAN : is_negative ? -INFINITY : INFINITY, true);
    return true;
}

/* As in Epoch3 and step-100, but not step1_loss. */
static bool starts_glued_count(const struct lexer *l, const uint8_t *at)
{
    return (has_put(l, "epoch") || has_put(l, "step") || has_put(l, "iter")) &&
           !is_letter(peek(l, read_digits(at, l->end, &(uint64_t){0})));
}

/* Digits after a letter are part of the word, as in Acc@1 and mAP50-95. */
static inline void take_word(struct lexer *l)
{
    const uint8_t *at = l->at;
    const uint32_t start = l->end - at >= 3 ? (at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16) | 0x202020U : 0;
    if ((start == ('n' | 'a' << 8 | 'n' << 16) || start == ('i' | 'n' << 8 | 'f' << 16)) &&
        take_nonfinite(l, at, false))
        return;
    if (*at == 'T' && last_put(l) == SKELETON_INTEGER) { /* between a date and its time */
        *l->out++ = *l->at++;
        return;
    }
    for (uint8_t *out = l->out;; out = l->out) {
        do
            *out++ = *at++;
        while (at < l->end && is_letter(*at));
        l->out = out;
        const uint8_t next = peek(l, at);
        const bool is_joined = (next == '-' || next == '.') && is_digit(peek(l, at + 1));
        if (!is_digit(next) && next != '@' && !is_joined)
            break;
        if (next != '@' && starts_glued_count(l, at + is_joined)) {
            at += is_joined;
            break;
        }
    }
    l->at = at;
}

static inline void put_up_to_twice(struct lexer *l, uint8_t c)
{
    if (last_put(l) != c || l->out - l->line->skeleton < 2 || l->out[-2] != c)
        *l->out++ = c;
    l->at++;
}

static void take_sign(struct lexer *l)
{
    const uint8_t sign = *l->at;
    const uint8_t before = last_put(l);
    const uint8_t next = peek(l, l->at + 1);
    const bool may_be_sign = !skeleton_is_wordlike(before) && !skeleton_is_number(before) && before != '-';
    if (may_be_sign && is_digit(next)) {
        l->at++;
        take_number(l, sign == '-');
    } else if (!may_be_sign || !is_letter(next) || !take_nonfinite(l, l->at + 1, sign == '-')) {
        put_up_to_twice(l, sign);
    }
}

/* [01:23<04:56, or [01:23, for a bar with no total. */
static bool starts_bar_times(const struct lexer *l)
{
    const uint8_t *at = l->at + 1;
    bool has_colon = false;
    for (; is_digit(peek(l, at)) || peek(l, at) == ':'; at++)
        has_colon = has_colon || *at == ':';
    return has_colon && (peek(l, at) == '<' || (peek(l, at) == ',' && peek(l, at + 1) == ' '));
}

static void take_escape(struct lexer *l)
{
    const struct bytes rest = bytes_at(l->at, (size_t)(l->end - l->at));
    l->line->is_nested = l->line->is_nested || bytes_starts(rest, CURSOR_UP);
    l->at += terminal_escape_len(rest);
}

static void take_non_ascii(struct lexer *l)
{
    const struct bytes rest = bytes_at(l->at, (size_t)(l->end - l->at));
    const bool is_wide_colon = bytes_starts(rest, "：");
    if (is_wide_colon || bytes_starts(rest, "，")) {
        *l->out++ = is_wide_colon ? ':' : ',';
        l->at += strlen("：");
    } else if (bytes_starts(rest, NO_BREAK_SPACE)) {
        l->at++;
        put_up_to_twice(l, ' ');
    } else if (*l->at == SYMBOL_START || *l->at == EMOJI_START) {
        if (last_put(l) != SKELETON_SYMBOLS)
            *l->out++ = SKELETON_SYMBOLS;
        while (l->end - l->at > 3 && *l->at == SYMBOL_START && l->at[3] == SYMBOL_START)
            l->at += 3;
        for (l->at++; (peek(l, l->at) & 0xC0U) == 0x80;)
            l->at++;
    } else {
        take_word(l);
    }
}

/* Returns whether the bar ends here. */
static bool take_bracket(struct lexer *l)
{
    const uint8_t c = *l->at;
    if (l->brackets || (c == '[' && starts_bar_times(l))) {
        l->brackets += c == '[' ? 1 : -1;
        l->line->is_tqdm = !l->brackets;
    }
    *l->out++ = *l->at++;
    if (!l->line->is_tqdm)
        return false;
    while (peek(l, l->at) == ' ')
        l->at++;
    while (peek(l, l->at) == ESCAPE)
        take_escape(l);
    return true;
}

/* Returns whether to go on. */
static inline bool take_other(struct lexer *l, uint8_t c)
{
    switch (c) {
    case '-':
    case '+':
        take_sign(l);
        return true;
    case '[':
    case ']':
        return !take_bracket(l);
    case SKELETON_INTEGER:
    case SKELETON_REAL:
    case SKELETON_SYMBOLS:
        put_up_to_twice(l, ' ');
        return true;
    case '.':
        if (is_digit(peek(l, l->at + 1)) && !skeleton_is_number(last_put(l)))
            take_word(l); /* as in "AP .5: 0.3" */
        else
            put_up_to_twice(l, c);
        return true;
    case ESCAPE:
        take_escape(l);
        return true;
    case '\b':
    case '\0':
        l->at++;
        return true;
    default:
        if (c >= 0x80)
            take_non_ascii(l);
        else if (c >= ' ' || c == '\t')
            put_up_to_twice(l, c);
        else
            l->at++, l->controls++;
        return l->controls <= MOST_CONTROLS;
    }
}

size_t lex_line(struct bytes line, struct lexed_line *out)
{
    struct lexer l = {line.data, line.data, line.data + line.len, out->skeleton, out};
    out->count = 0;
    out->is_tqdm = out->is_nested = out->is_unusual = false;
    while (l.at < l.end) {
        const uint8_t c = *l.at;
        if (c == ' ')
            put_up_to_twice(&l, c);
        else if (is_digit(c))
            take_number(&l, false);
        else if (is_letter(c))
            take_word(&l);
        else if (c == ':' || c == ',' || c == '|')
            *l.out++ = *l.at++;
        else if (!take_other(&l, c))
            break;
    }
    out->is_junk = l.controls > MOST_CONTROLS;
    out->len = (size_t)(l.out - out->skeleton);
    memset(l.out, 0, sizeof(uint64_t));
    out->hash =
        hash_bytes(bytes_at(out->skeleton, (out->len / sizeof(uint64_t) + 1) * sizeof(uint64_t))) + out->is_tqdm;
    return out->is_junk ? line.len : (size_t)(l.at - line.data);
}
