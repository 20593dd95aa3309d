#include "demo/recordings.h"

#include "base/embed.h"

/* The one whole number makes its run the most recently written, which is the one that the first screen shows. */
#define RECORDINGS(X)                 \
    X(slow0, "lr0.003/seed0", 9000.5) \
    X(slow1, "lr0.003/seed1", 330.5)  \
    X(slow2, "lr0.003/seed2", 190.5)  \
    X(good0, "lr0.03/seed0", 6000.5)  \
    X(good1, "lr0.03/seed1", 340)     \
    X(good2, "lr0.03/seed2", 210.5)   \
    X(wild0, "lr0.3/seed0", 4000.5)   \
    X(wild1, "lr0.3/seed1", 3000.5)   \
    X(wild2, "lr0.3/seed2", 50.5)

#define AS_EMBED(id, run, head_start) EMBED(id, "demo/" run "/events.out.tfevents.gz")
#define AS_ROW(id, run, head_start) {run, id, head_start},

RECORDINGS(AS_EMBED)

const struct recording recordings[RECORDING_COUNT] = {RECORDINGS(AS_ROW)};
