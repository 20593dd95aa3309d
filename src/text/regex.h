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
/* For one of our own, which must be right. It is case-sensitive, and faster for knowing nothing of UTF-8. */
struct regex *regex_compile_for_bytes(const char *pattern);
void regex_free(struct regex *re);
/* A NULL regex matches everything. */
bool regex_matches(struct regex *re, struct bytes text);
/* The first match, or its first group if `group` is set and it has one. False for a NULL regex. */
bool regex_find(struct regex *re, struct bytes text, bool group, struct span *found);
/* Unlike the others, any number of threads may call these two at once. */
/* Fills in the text of the first match and then of its groups. The data of a group that took no part is NULL. */
bool regex_capture(const struct regex *re, struct bytes text, struct bytes *groups, size_t count);
/* Empty if the group has no name, or there is no such group. */
struct bytes regex_group_name(const struct regex *re, size_t group);
/* Whether a match ran past the limit on effort, after which nothing matches; if so, says that in *err. */
bool regex_gave_up(const struct regex *re, struct error *err);
