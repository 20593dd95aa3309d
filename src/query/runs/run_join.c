#include "query/runs/run_join.h"

const struct name *run_join_name(const struct run_join *j, const struct name *directory)
{
    struct span found;
    if (!regex_find(j->regex, name_bytes(directory), true, &found) || found.end == found.start)
        return directory;
    return name_intern(bytes_at(directory->text + found.start, found.end - found.start));
}

static const struct name *join(void *context, const struct name *directory)
{
    return run_join_name(context, directory);
}

/* Of several that match, the first by name counts. */
static const struct name *alias(void *context, const struct name *tag)
{
    const struct run_join *const j = context;
    const struct name *found = NULL;
    VEC_EACH (i, &j->aliases)
        if (regex_matches(j->aliases.at[i].regex, name_bytes(tag)) &&
            (!found || name_compare(j->aliases.at[i].name, found) < 0))
            found = j->aliases.at[i].name;
    return found ? found : tag;
}

static void forget(struct run_join *j)
{
    regex_free(j->regex);
    VEC_EACH (i, &j->aliases)
        regex_free(j->aliases.at[i].regex);
    j->aliases.len = 0;
}

bool run_join_apply(struct run_join *j, struct model *m, const struct name *pattern, bool split,
                    const struct map *aliases)
{
    if (j->pattern == pattern && m->naming.split == split && j->aliases.len == (aliases ? aliases->len : 0))
        return false;
    forget(j);
    struct error err;
    j->pattern = pattern;
    j->regex = pattern ? regex_compile(name_bytes(pattern), &err) : NULL;
    size_t cursor = 0;
    for (const struct name *text; aliases && (text = map_next(aliases, &cursor));) {
        struct bytes regex = name_bytes(text);
        const struct name *const name = name_intern(bytes_trim(bytes_cut(&regex, '=')));
        VEC_PUSH(&j->aliases, (struct alias){name, regex_compile(bytes_trim(regex), &err)});
    }
    model_set_naming(m, (struct run_naming){split, join, j, alias});
    return true;
}
