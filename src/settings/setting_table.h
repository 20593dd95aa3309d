/* Every setting of the screen: its name, which is its option's, and how it is parsed and printed. The command line, the
 * configuration and the saved views all go through this table. */
#pragma once

#include "query/view_settings.h"

enum setting_use {
    SETTING_SCREEN_ONLY = 1 << 0, /* no printing mode takes it */
    SETTING_AT_START = 1 << 1,    /* no key changes it, and it is not saved with a view */
    SETTING_NAMES_RUNS = 1 << 2,  /* so it has no place in the configuration */
    SETTING_IN_PLOT = 1 << 3,     /* it bears on what --plot prints */
    SETTING_IN_LIST = 1 << 4,     /* and on --list */
    SETTING_ADDS = 1 << 5,        /* its values join those of the configuration and the saved view */
};

struct setting;

/* An empty value means none. A setting that holds several values is given once for each. */
struct setting_type {
    bool (*parse)(const struct setting *s, void *field, struct bytes value, struct error *err);
    void (*print)(const struct setting *s, const void *field, name_list *out);
};

struct setting {
    const char *name;
    const struct setting_type *type;
    size_t offset; /* of its field in struct view_settings */
    unsigned uses;
    const char *overrides; /* the settings that its option cancels, with spaces between them; may be NULL */
    const char *choices;   /* with | between them */
    bool (*check)(struct bytes value, struct error *err);
    int64_t most; /* of a count */
};

/* NULL past the last setting, and for an unknown name. */
const struct setting *setting_at(size_t index);
const struct setting *setting_find(struct bytes name);
bool setting_is_flag(const struct setting *s);

/* On failure nothing changes, and the reason starts with the setting's name. */
bool setting_parse(const struct setting *s, struct view_settings *view, struct bytes value, struct error *err);
/* Appends the values from which setting_parse makes the same again. */
void setting_print(const struct setting *s, const struct view_settings *view, name_list *out);

/* Frees the maps and lists that parsing fills. */
void view_settings_free(struct view_settings *view);
