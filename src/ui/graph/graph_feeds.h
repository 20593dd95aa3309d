/* Running the open graph: the line of feeds that the user types, and the resulting range of each layer. */
#pragma once

#include "ui/task.h"
#include "ui/widget/field.h"

struct graph_state;

enum finiteness { ALL_FINITE, HAS_INFINITY, HAS_NAN };

struct layer_range {
    bool is_known;
    double least, most;
    enum finiteness finiteness;
    bool begins_here; /* the NaN or infinity originates here, not in an input */
};

struct graph_feeds {
    struct field field;
    struct task *proposing, *running;
    const struct name *line; /* the feeds in force, which may be empty; NULL while nothing is to be computed */
    uint64_t line_version, ranges_version;
    uint64_t graph_version, subject_version; /* that the above are for */
    bool has_reported;
};

void graph_feeds_sync(struct graph_state *state);
/* Opens the line for typing. */
void graph_feeds_ask(struct graph_state *state);
/* Cancels the work and forgets its results. False if there was neither. */
bool graph_feeds_stop(struct graph_feeds *f);
bool graph_feeds_are_running(const struct graph_feeds *f);
/* One for each layer; NULL until they have been computed. */
const struct layer_range *graph_feeds_ranges(const struct graph_feeds *f);
/* Goes to the next layer in which a NaN or an infinity begins, or says that there is none. */
void graph_feeds_go_to_nonfinite(struct graph_state *state);
