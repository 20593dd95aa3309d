/* Reads a line that differs from an earlier one only in its digits, several times as fast as the lexer. */
#pragma once

#include "base/arena.h"
#include "format/console/lexer.h"

/* A zeroed one matches nothing. */
struct line_template {
    struct number_slot *slots;
    size_t capacity, count, skeleton_len;
    struct bytes text;
    bool is_tqdm, is_nested;
};

void template_record(struct line_template *t, struct bytes text, const struct lexed_line *line, struct arena *arena);
/* If all of the text matches, gives what lex_line would, but for the skeleton, its hash and the slots. */
bool template_match(const struct line_template *t, struct bytes text, struct lexed_line *out);
