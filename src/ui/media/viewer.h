/* What the panes that show one logged entry share: the selected series, the timeline, and the decoded entries. */
#pragma once

#include "ui/media/entry_cache.h"
#include "ui/media/timeline.h"
#include "ui/panes/browser.h"

/* The first member of each such pane's own struct. */
struct viewer {
    struct pane pane;
    struct tag_list *tags;
    struct timeline timeline;
    struct entry_cache cache;
    const char *things; /* a plural noun */
};

struct viewer_type {
    size_t size; /* of the pane's struct */
    struct pane_ops ops;
    struct entry_decoder cache;
    enum series_kind first_kind, last_kind;
    const char *things;
};

/* Builds the view around a new pane, and returns that. The type must last. */
void *viewer_build(struct view *v, struct ui_state *ui, const struct viewer_type *type);
void viewer_sync(struct pane *p);
/* Draws the box with the tag in its title, and leaves what is between that and the timeline in *inside. False, having
 * said why, if no series is selected. */
bool viewer_start_drawing(struct viewer *v, struct area *inside, struct area *title);
/* Gets the entry that the timeline is at, decoded as the rest of the key says, and draws the timeline. */
const struct cached_entry *viewer_current(struct viewer *v, struct entry_key key);

/* The shown runs' series that have the selected one's tag and kind: that one, and as many others as fit. */
enum { MOST_PEERS = 64 };

struct peers {
    const struct series *at[MOST_PEERS];
    size_t len, left_out;
};

void viewer_gather_runs(const struct viewer *v, struct peers *out);
