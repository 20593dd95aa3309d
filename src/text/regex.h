/* Regular expressions as users type them: PCRE2, unanchored, and case-sensitive only if the pattern has a capital.
 * One thread uses a regex at a time. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct regex;

struct span {
    size_t start, end;
};

/* NULL, with the reason, if the pattern is wrong. */
struct regex *regex_compile(struct bytes pattern, struct error *err);
void regex_free(struct regex *re);
/* A NULL regex matches everything. */
bool regex_matches(struct regex *re, struct bytes text);
/* The first match, or its first group if `group` is set and it has one. False for a NULL regex. */
bool regex_find(struct regex *re, struct bytes text, bool group, struct span *found);
/* Whether a match ran past the limit on effort, after which nothing matches; if so, says that in *err. */
bool regex_gave_up(const struct regex *re, struct error *err);
