/* Which of several files a view shows: the best one of the selected run, until the user has chosen or seen one. */
#pragma once

#include "ui/ui_state.h"

struct source_choice {
    uint64_t catalogue_version;
    const struct name *followed_run;
    bool was_loaded;
    bool settled; /* the open one is kept, rather than replaced by a better one */
};

/* Whether the files must be listed, and one chosen, again. */
bool source_choice_is_stale(struct source_choice *c, const struct ui_state *ui, bool has_open);

/* A file, or an entry of one. */
struct source_id {
    const struct name *run, *path;
};

/* How strongly a candidate should be preferred, from 0 to 3. `open` is zeroed if nothing is open. */
int source_choice_claim(const struct source_choice *c, struct source_id candidate, struct source_id open);
