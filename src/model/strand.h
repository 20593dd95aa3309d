/* The points that one file holds of one series, and which of them are superseded. man/charts.roff has the rule.
 * The file owns its strands. Main thread only. */
#pragma once

#include "model/chain.h"
#include "model/series_kind.h"

/* How the run's other files affect which points of a strand are superseded. */
struct strand_context {
    int64_t ceiling;     /* a later file supersedes the points above this step */
    int64_t step_before; /* the last step other than 0 in the files before; 0 if there is none */
};

#define ALONE ((struct strand_context){INT64_MAX, 0})

struct strand {
    const struct log_file *file;
    const struct name *tag, *plugin;
    struct chain all;
    int64_t lowest_step, highest_step;
    uint64_t id;                       /* no other strand has had it */
    struct strand *next;               /* in its series, from the next file */
    struct supersession *supersession; /* NULL while the steps simply advance */
    uint32_t line;                     /* which of its series' lines it is part of */
    uint32_t provisional;              /* how many of its last points the next read replaces */
    uint32_t unconfirmed;              /* during that read, how many of them it has yet to repeat */
    uint8_t kind;                      /* enum series_kind */
    uint8_t distinctiveness;           /* enum distinctiveness, once it has been rated */
    bool ordered;                      /* no step is below the one before */
    bool changed;                      /* since its series was last settled */
};

struct strand *strand_create(const struct log_file *file, const struct name *tag, enum series_kind kind);
/* Takes over the block. */
void strand_add(struct strand *s, struct block *block);
/* The same, keeping the points in order of time and then of step. They must all be of one type. */
void strand_add_by_time(struct strand *s, struct block *block);
/* Takes over a block that is about to be added, and returns the part of it that is new, or NULL. A point that is only
 * repeated stays where it is, so that what has been computed from the series still holds. */
struct block *strand_confirm(struct strand *s, struct block *block);
void strand_drop_unconfirmed(struct strand *s);
/* Adds `steps` to every step. */
void strand_shift(struct strand *s, int64_t steps);
void strand_free(struct strand *s);

/* Works out which points are current. Returns the ceiling that this strand, and those that supersede it, put on earlier
 * files. */
int64_t strand_resolve(struct strand *s, struct strand_context context);
/* The next three return the results of strand_resolve. Steps never go back in the current points, of which there may be
 * none. */
const struct chain *strand_current(const struct strand *s);
int64_t strand_ceiling(const struct strand *s);
/* Fills in a flag for each point from the start of the link on. */
void strand_flag_superseded(const struct strand *s, size_t first_link, bool *superseded);

/* The last step other than 0 in the first `links` links; `otherwise` if there is none. */
int64_t strand_last_set_step(const struct strand *s, size_t links, int64_t otherwise);
