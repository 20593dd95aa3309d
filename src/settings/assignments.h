/* Settings as text: the form in which the options, the configuration and a saved view override one another. */
#pragma once

#include "settings/setting_table.h"

struct assignment {
    const struct name *key, *value;
};

typedef VEC(struct assignment) assignment_list;

void assignments_add(assignment_list *list, const char *key, const char *value);
bool assignments_have(const assignment_list *list, const char *key);
/* Each key in `top` replaces all the assignments to that key in `list`, unless its setting adds. */
void assignments_overlay(assignment_list *list, const assignment_list *top);
/* The same, after removing what the options override. */
void assignments_overlay_options(assignment_list *list, const assignment_list *options);

/* The defaults with these applied, less those that are wrong or unknown. To be freed with view_settings_free. */
struct view_settings assignments_to_settings(const assignment_list *list);
/* Appends the setting unless its value in `view` equals that in both bases, which may be the same. A value that would
 * not parse, such as half a regex, is left out. */
void assignments_add_changed(assignment_list *list, const struct setting *s, const struct view_settings *view,
                             const struct view_settings *base, const struct view_settings *other_base);
