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

bool run_join_apply(struct run_join *j, struct model *m, const struct name *pattern, bool split)
{
    if (j->pattern == pattern && m->naming.split == split)
        return false;
    regex_free(j->regex);
    struct error err;
    *j = (struct run_join){pattern, pattern ? regex_compile(name_bytes(pattern), &err) : NULL};
    model_set_naming(m, (struct run_naming){split, join, j});
    return true;
}
