/* Where the configuration and the saved views are kept. One thread uses a store at a time, and never the main thread,
 * since calls on a store may block on a network mount. */
#pragma once

#include "io/protected_dirs.h"
#include "settings/last_visit.h"
#include "settings/settings_text.h"

/* By the environment, with no I/O. To be freed; NULL without a home. */
char *configuration_path(void);
char *views_directory(void);

/* Leaves `out` empty if there is no file. `problem` is left as it is unless something was skipped. */
void configuration_read(const char *path, struct settings_file *out, struct error *problem);

struct view_store {
    const char *directory;
    const char *name; /* of the view; NULL for the usual one */
    const char *const *paths;
    size_t path_count;
    const struct name *const *hosts; /* as in struct load_options */

    /* Set by view_store_open. */
    name_list real_paths; /* in the order of `paths`; as typed for one on another host */
    struct protected_dirs protected;
    char *file_name;

    struct last_visit visit; /* set by view_store_read, and saved by view_store_write */
};

void view_store_open(struct view_store *store);
void view_store_close(struct view_store *store);
/* Appends the saved settings, and returns whether a view was saved. `problem` is as above. */
bool view_store_read(struct view_store *store, assignment_list *out, struct error *problem);
/* With `settings` NULL, those that are saved stay as they are. */
bool view_store_write(const struct view_store *store, const assignment_list *settings, struct error *err);
