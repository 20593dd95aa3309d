/* Splits a printed line into its numbers and its skeleton, which is all the rest. Lines that one print statement wrote
 * have the same skeleton, so its meaning is worked out only once; see shape.h. */
#pragma once

#include "base/bytes.h"
#include "base/limits.h"

/* What stands for them in a skeleton. The same characters in the line itself become spaces. */
enum {
    SKELETON_INTEGER = '#',
    SKELETON_REAL = '~',    /* with a point or an exponent, or nan or inf */
    SKELETON_SYMBOLS = '^', /* bars, rules, arrows and emoji */
};

/* Where a number stands in a line, and how it is written. */
struct number_slot {
    uint32_t start, end;
    uint8_t form;
    bool is_negative, is_seconds;
};

/* A skeleton has no escape sequences, and no more than two spaces or rule characters in a row. */
struct lexed_line {
    size_t len, count;
    uint64_t hash;
    bool is_tqdm;    /* it ends with a bar's times and postfix, in brackets */
    bool is_nested;  /* it moves the cursor up, as a bar under another does */
    bool is_junk;    /* binary data */
    bool is_unusual; /* `slots` does not describe all its numbers */
    struct number_slot slots[LIMIT_CONSOLE_NUMBERS];
    double numbers[LIMIT_CONSOLE_NUMBERS];
    uint8_t skeleton[LIMIT_CONSOLE_LINE_BYTES + 2 * sizeof(uint64_t)];
};

/* `line` has no line end, and is within LIMIT_CONSOLE_LINE_BYTES. Returns how much of it was taken: a message that is
 * glued to a bar is left for the next call. */
size_t lex_line(struct bytes line, struct lexed_line *out);

static inline bool skeleton_is_number(uint8_t c)
{
    return c == SKELETON_INTEGER || c == SKELETON_REAL;
}

/* Letters, digits, and the other characters that a word may hold anywhere. */
static inline bool skeleton_is_wordlike(uint8_t c)
{
    return (uint8_t)((c | 0x20U) - 'a') < 26 || (uint8_t)(c - '0') < 10 || c == '_' || c == '@' || c >= 0x80;
}
