#include "ui/term/replies.h"

#include "base/alloc.h"
#include "base/limits.h"

enum { MOST_NUMBER = 1 << 20 };

/* Takes a number and its semicolon off the front. -1 if it is none. */
static int take_number(struct bytes *rest)
{
    const struct bytes digits = bytes_cut(rest, ';');
    int number = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9' || number > MOST_NUMBER)
            return -1;
        number = 10 * number + (digits.data[i] - '0');
    }
    return digits.len ? number : -1;
}

static void note_control(struct bytes body, uint8_t final, struct terminal_facts *facts)
{
    enum { SIXEL_ATTRIBUTE = 4, CELL_SIZE_REPORT = 6, REGISTERS_REPORT = 1 };
    const bool private = bytes_starts(body, "?");
    struct bytes rest = bytes_from(body, private);
    const int first = take_number(&rest);
    if (private && final == 'c') {
        facts->identified++;
        facts->level = first;
        facts->sixel = false;
        while (rest.len)
            facts->sixel = take_number(&rest) == SIXEL_ATTRIBUTE || facts->sixel;
        return;
    }
    if (!body.len && (final == 'I' || final == 'O')) {
        facts->returns += facts->unfocused && final == 'I';
        facts->unfocused = final == 'O';
    }
    const int second = take_number(&rest);
    const int third = take_number(&rest);
    if (private && final == 'S' && first == REGISTERS_REPORT && second == 0 && third >= 2) {
        facts->registers = third;
    } else if (!private && final == 't' && first == CELL_SIZE_REPORT && MIN(second, third) > 0 &&
               MAX(second, third) <= LIMIT_CELL_PIXELS) {
        facts->cell_height = second;
        facts->cell_width = third;
    }
}

static enum reply_scan scan_control(struct bytes body, struct terminal_facts *facts)
{
    for (size_t i = 0; i < body.len; i++) {
        const uint8_t c = body.data[i];
        if (c < ' ' || c > '~' || (c >= '@' && i + 1 < body.len))
            return REPLY_NONE;
        if (c >= '@') {
            note_control(bytes_at(body.data, i), c, facts);
            return REPLY_WHOLE;
        }
    }
    return REPLY_PARTIAL;
}

/* One to four hexadecimal digits. -1 if they are not. */
static int colour_level(struct bytes digits)
{
    int value = 0;
    if (!digits.len || digits.len > 4)
        return -1;
    for (size_t i = 0; i < digits.len; i++) {
        const int c = digits.data[i] | ' ';
        if (!is_digit(c) && !(c >= 'a' && c <= 'f'))
            return -1;
        value = 16 * value + (c <= '9' ? c - '0' : c - 'a' + 10);
    }
    return value * UINT8_MAX / ((1 << 4 * digits.len) - 1);
}

static void note_background(struct bytes text, struct terminal_facts *facts)
{
    if (!bytes_starts(bytes_cut(&text, ':'), "rgb"))
        return;
    const int red = colour_level(bytes_cut(&text, '/'));
    const int green = colour_level(bytes_cut(&text, '/'));
    const int blue = colour_level(bytes_cut(&text, '/'));
    if (MIN(red, MIN(green, blue)) < 0)
        return;
    facts->has_background = true;
    facts->background = (struct rgb){(uint8_t)red, (uint8_t)green, (uint8_t)blue};
}

static void note_kitty(struct bytes text, struct terminal_facts *facts)
{
    facts->kitty = facts->kitty || bytes_is(text, "i=" KITTY_QUESTION_ID ";OK");
}

static void note_version(struct bytes text, struct terminal_facts *facts)
{
    facts->is_xterm = bytes_starts(text, "XTerm(");
}

/* Only strings that we ask for count, since Alt with _, ] or P starts the same way. */
static const struct {
    const char *start;
    void (*note)(struct bytes text, struct terminal_facts *facts);
} strings[] = {{"]11;", note_background}, {"_G", note_kitty}, {"P>|", note_version}};

enum reply_scan reply_scan(struct bytes sequence, struct terminal_facts *facts)
{
    if (!bytes_starts(sequence, "\033") || sequence.len > LIMIT_REPLY_BYTES)
        return REPLY_NONE;
    const struct bytes body = bytes_from(sequence, 1);
    if (bytes_starts(body, "["))
        return scan_control(bytes_from(body, 1), facts);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        const size_t start = strlen(strings[i].start);
        if (memcmp(body.data, strings[i].start, MIN(start, body.len)) != 0)
            continue;
        size_t end = MIN(start, body.len);
        while (end < body.len && body.data[end] >= ' ' && body.data[end] <= '~')
            end++;
        const struct bytes ending = bytes_from(body, end);
        if (!bytes_is(ending, "\a") && !bytes_is(ending, "\033\\"))
            return !ending.len || bytes_is(ending, "\033") ? REPLY_PARTIAL : REPLY_NONE;
        strings[i].note(bytes_at(body.data + start, end - start), facts);
        return REPLY_WHOLE;
    }
    return REPLY_NONE;
}
