#include "model/declared.h"

static bool covers(const struct name *pattern, const struct name *tag)
{
    return bytes_ends(name_bytes(pattern), "*") && tag->len >= pattern->len - 1 &&
           memcmp(tag->text, pattern->text, pattern->len - 1) == 0;
}

struct datum run_declared(const struct run *run, const struct name *tag, enum series_kind kind)
{
    const struct series_list all = run_series_of(run, kind);
    const struct series *const own = all.len ? run_series(run, tag, kind) : NULL;
    const struct series *best = own;
    for (size_t i = 0; !own && i < all.len; i++)
        if (covers(all.at[i]->tag, tag) && (!best || all.at[i]->tag->len > best->tag->len))
            best = all.at[i];
    return best ? datum_unpack(series_last_value(best)) : (struct datum){0};
}
