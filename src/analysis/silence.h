/* How long a run has been silent, and whether that is too long. The screen and --check both use this module. Times are
 * Unix times. */
#pragma once

#include "model/model.h"

struct silence {
    double since;    /* the time of the last activity */
    double patience; /* the seconds after that within which more is expected */
};

static inline double silence_deadline(struct silence s)
{
    return s.since + s.patience;
}

static inline bool silence_is_too_long(struct silence s, double now)
{
    return !(now - s.since < s.patience);
}

enum activity {
    ACTIVITY_EXPECTED, /* its next write is not yet overdue */
    ACTIVITY_SILENT,
    ACTIVITY_HUNG,
    ACTIVITY_STOPPED,
    ACTIVITY_UNKNOWN, /* its host is lost */
};

/* From its process if that is known, and else from how often it writes. */
enum activity run_activity(const struct run *run, double now);

/* The parts of one training write in turn, so activity in a run's counterpart, or in a parent or child directory,
 * counts as the run's own. Valid until the model changes. */
struct related_activity {
    struct map newest_under; /* a run -> the most recently written of those under it */
};

struct related_activity related_activity_find(const struct model *m);
/* The last write by the run or by one that is related to it, by our clock. */
double related_activity_of(const struct related_activity *all, const struct run *run);
void related_activity_free(struct related_activity *all);

/* Either may be NULL. */
static inline const struct run *run_written_later(const struct run *a, const struct run *b)
{
    return !a || (b && run_updated(b) > run_updated(a)) ? b : a;
}
