/* The words, strings and marks of the protocol buffer text format. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct lexer {
    struct bytes text; /* all of it */
    struct bytes rest; /* from the next token on */
    struct error *err;
};

struct lexer lexer_start(struct bytes text, struct error *err);
/* The next byte, or 0 at the end. */
uint8_t lexer_peek(const struct lexer *l);
/* Takes the mark if it is next. */
bool lexer_take(struct lexer *l, char mark);
/* A name or a number without its sign; empty if neither is next. */
struct bytes lexer_word(struct lexer *l);
/* Appends one string, or several that stand side by side. */
bool lexer_string(struct lexer *l, struct buffer *out);

/* These set the error, with the line and column, and are false. */
PRINTF_LIKE(3, 4) bool lexer_fail(const struct lexer *l, const uint8_t *at, const char *format, ...);
bool lexer_expected(const struct lexer *l, const char *what);
