/* Remembers which points a mode that follows the logs has handled. Points are identified by content, so none is handled
 * twice when its file is renamed, compressed, replaced by a longer copy or repaired. */
#pragma once

#include "model/model.h"

/* A zeroed one has seen nothing. */
struct seen_points {
    struct map by_strand;      /* its id -> struct seen_strand */
    struct map by_series;      /* run, tag and kind -> a list of them */
    struct map by_first_point; /* tag and first point -> one of them */
};

struct seen_strand {
    uint64_t count;    /* the strand's first `count` points have been handled */
    struct map others; /* further handled points, which came from another file; see seen_has */
    uint64_t resume;   /* for the mode: the point from which it wants to look again, at most `count` */
    bool is_rewritten; /* its file was started again, so a point with no time may be new although it looks the same */

    uint64_t id, file_size;
    const struct name *run;
    struct chain points; /* shares the strand's blocks, and so outlasts it */
    struct seen_strand *next;
};

/* What has been seen of a strand of the series. */
struct seen_strand *seen_in(struct seen_points *all, const struct model *m, const struct series *s,
                            const struct strand *strand);
/* Whether a point past `count` has been dealt with. */
bool seen_has(const struct seen_strand *seen, struct point point);
/* All of the strand's points have been dealt with. */
void seen_finish(struct seen_strand *seen, const struct strand *strand);
