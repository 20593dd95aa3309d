/* The console reader's own regular expressions, in which each group is one kind of match. Any thread. */
#pragma once

#include "text/regex.h"

#include <stdatomic.h>

/* Compiled when it is first used, and kept. */
struct fixed_regex {
    const char *source;
    _Atomic(struct regex *) compiled;
};

/* The number of the first group that took part in the first match, or 0 if there is no match. Sets *found to its text.
 */
int fixed_regex_find(struct fixed_regex *re, struct bytes text, struct bytes *found);

static inline bool fixed_regex_matches(struct fixed_regex *re, struct bytes text)
{
    return fixed_regex_find(re, text, &(struct bytes){0}) != 0;
}
