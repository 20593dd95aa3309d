#include "ui/runset.h"

void runset_init(struct runset *s)
{
    *s = (struct runset){0};
    regex_field_init(&s->filter, "Runs");
}

size_t runset_position(const struct runset *s, const struct name *name)
{
    size_t lo = 0;
    for (size_t hi = s->listed.len; lo < hi;) {
        const size_t middle = lo + (hi - lo) / 2;
        if (name_compare(s->listed.at[middle]->name, name) < 0)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

void runset_sync(struct runset *s, const struct model *model)
{
    if (s->catalogue_version != model->catalogue_version || s->filter_version != s->filter.field.version) {
        s->catalogue_version = model->catalogue_version;
        s->filter_version = s->filter.field.version;
        s->version++;
        s->listed.len = 0;
        VEC_EACH (i, &model->runs)
            if (regex_matches(s->filter.regex, name_bytes(model->runs.at[i]->name)))
                VEC_PUSH(&s->listed, model->runs.at[i]);
        regex_field_check(&s->filter);
    }
    const size_t position = s->wanted ? runset_position(s, s->wanted) : 0;
    s->selected = s->listed.len ? s->listed.at[MIN(position, s->listed.len - 1)] : NULL;
}

void runset_select(struct runset *s, const struct run *run)
{
    s->selected = run;
    s->wanted = run->name;
}

bool runset_is_shown(const struct runset *s, const struct run *run)
{
    return s->hidden_by_default == (map_get(&s->exceptions, map_key(run->name)) != NULL);
}

void runset_show(struct runset *s, const struct run *run, bool shown)
{
    map_put_const(&s->exceptions, map_key(run->name), shown == s->hidden_by_default ? run->name : NULL);
}

void runset_show_all(struct runset *s, bool shown)
{
    map_free(&s->exceptions);
    s->hidden_by_default = !shown;
}

size_t runset_count_shown(const struct runset *s, const struct run *const *runs, size_t count)
{
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        shown += runset_is_shown(s, runs[i]);
    return shown;
}

void runset_toggle(struct runset *s, const struct run *const *runs, size_t count)
{
    const bool shown = runset_count_shown(s, runs, count) < count;
    for (size_t i = 0; i < count; i++)
        runset_show(s, runs[i], shown);
}

void runset_isolate(struct runset *s, const struct run *const *runs, size_t count)
{
    const bool already =
        runset_count_shown(s, runs, count) == count && runset_count_shown(s, s->listed.at, s->listed.len) == count;
    runset_show_all(s, already);
    for (size_t i = 0; i < count; i++)
        runset_show(s, runs[i], true);
}
