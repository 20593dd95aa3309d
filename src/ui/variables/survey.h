/* Measures every tensor of the open checkpoint in the background, a few at a time. It goes on only while it is synced,
 * so it rests while another view is shown. Main thread only. */
#pragma once

#include "base/refcount.h"
#include "ui/task.h"
#include "ui/ui_state.h"
#include "ui/variables/weight_figures.h"

struct shared_weights {
    struct refcount refcount;
    struct weights weights;
};

struct shared_weights *shared_weights_create(void);

/* A zeroed one is idle. */
struct weight_survey {
    struct shared_weights *now;
    VEC(struct weight_figures) figures; /* for each entry */
    struct weight_figures total;        /* of those that have been measured */
    uint64_t bytes;                     /* of them all */
    uint64_t version;                   /* changes with the figures */

    struct asset earlier;          /* with no path if there is no checkpoint before */
    struct shared_weights *before; /* its index, once the first task has listed it */
    struct weights_files files;    /* of both, when the measuring began */
    double next_look;              /* the clock_steady time to look again at files that were not whole */
    struct task *task;
};

/* Starts again if either checkpoint is not the one that it was. Both may be NULL. */
void survey_sync(struct weight_survey *s, const struct ui_state *ui, struct shared_weights *now,
                 const struct asset *earlier);

static inline bool survey_is_done(const struct weight_survey *s)
{
    return s->total.tensors == s->figures.len;
}
