#include "format/console/fixed_regex.h"

int fixed_regex_find(struct fixed_regex *re, struct bytes text, struct bytes *found)
{
    enum { MOST_GROUPS = 20 };
    struct regex *compiled = re->compiled;
    if (!compiled) {
        struct regex *const own = regex_compile_for_bytes(re->source);
        if (atomic_compare_exchange_strong(&re->compiled, &compiled, own))
            compiled = own;
        else
            regex_free(own);
    }
    struct bytes groups[MOST_GROUPS];
    if (!regex_capture(compiled, text, groups, MOST_GROUPS))
        return 0;
    for (int i = 1; i < MOST_GROUPS; i++) {
        *found = groups[i];
        if (found->data)
            return i;
    }
    *found = groups[0];
    return 1;
}
