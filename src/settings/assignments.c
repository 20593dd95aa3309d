#include "settings/assignments.h"

void assignments_add(assignment_list *list, const char *key, const char *value)
{
    VEC_PUSH(list, (struct assignment){name_of(key), name_of(value)});
}

bool assignments_have(const assignment_list *list, const char *key)
{
    VEC_EACH (i, list)
        if (name_is(list->at[i].key, key))
            return true;
    return false;
}

/* `replaced` holds further keys to remove, and is freed. */
static void overlay(assignment_list *list, const assignment_list *top, struct map *replaced)
{
    size_t kept = 0;
    VEC_EACH (i, top) {
        const struct setting *const s = setting_find(name_bytes(top->at[i].key));
        if (!s || !(s->uses & SETTING_ADDS))
            map_put_const(replaced, map_key(top->at[i].key), top);
    }
    VEC_EACH (i, list)
        if (!map_get(replaced, map_key(list->at[i].key)))
            list->at[kept++] = list->at[i];
    list->len = kept;
    VEC_EACH (i, top)
        VEC_PUSH(list, top->at[i]);
    map_free(replaced);
}

void assignments_overlay(assignment_list *list, const assignment_list *top)
{
    overlay(list, top, &(struct map){0});
}

void assignments_overlay_options(assignment_list *list, const assignment_list *options)
{
    struct map overridden = {0};
    VEC_EACH (i, options) {
        const struct setting *const s = setting_find(name_bytes(options->at[i].key));
        for (struct bytes keys = bytes_of(s && s->overrides ? s->overrides : ""); keys.len;)
            map_put_const(&overridden, map_key(name_intern(bytes_cut(&keys, ' '))), s);
    }
    overlay(list, options, &overridden);
}

struct view_settings assignments_to_settings(const assignment_list *list)
{
    struct view_settings view = view_settings_default();
    struct error ignored;
    VEC_EACH (i, list) {
        const struct setting *const s = setting_find(name_bytes(list->at[i].key));
        if (s)
            setting_parse(s, &view, name_bytes(list->at[i].value), &ignored);
    }
    return view;
}

static bool prints_as(const struct setting *s, const struct view_settings *view, const name_list *values)
{
    name_list own = {0};
    setting_print(s, view, &own);
    bool same = own.len == values->len;
    for (size_t i = 0; same && i < own.len; i++)
        same = own.at[i] == values->at[i];
    VEC_FREE(&own);
    return same;
}

static bool has_value(const struct setting *s, const struct view_settings *view, const struct name *value)
{
    name_list own = {0};
    setting_print(s, view, &own);
    bool found = false;
    VEC_EACH (i, &own)
        found = found || own.at[i] == value;
    VEC_FREE(&own);
    return found;
}

void assignments_add_changed(assignment_list *list, const struct setting *s, const struct view_settings *view,
                             const struct view_settings *base, const struct view_settings *other_base)
{
    name_list values = {0};
    struct view_settings trial = view_settings_default();
    struct error ignored;
    setting_print(s, view, &values);
    const bool changed = !prints_as(s, base, &values) || !prints_as(s, other_base, &values);
    const struct name *const key = name_of(s->name);
    for (size_t i = 0; changed && i < values.len; i++) {
        const bool is_implied =
            s->uses & SETTING_ADDS && has_value(s, base, values.at[i]) && has_value(s, other_base, values.at[i]);
        if (!is_implied && setting_parse(s, &trial, name_bytes(values.at[i]), &ignored))
            VEC_PUSH(list, (struct assignment){key, values.at[i]});
    }
    view_settings_free(&trial);
    VEC_FREE(&values);
}
