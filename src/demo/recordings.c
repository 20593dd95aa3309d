#include "demo/recordings.h"

#include "base/embed.h"

/* Only one head start is a whole number. That makes its run the most recently written, so the first screen shows it. */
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

#define SAVED_FILES(X)                                               \
    X(early_data, "lr0.03/seed1/model.ckpt-150.data-00000-of-00001") \
    X(early_index, "lr0.03/seed1/model.ckpt-150.index")              \
    X(late_data, "lr0.03/seed1/model.ckpt-300.data-00000-of-00001")  \
    X(late_index, "lr0.03/seed1/model.ckpt-300.index")

#define AS_EMBEDDED_FILE(id, path) EMBED(id, "demo/" path)
#define AS_FILE(id, path) {path, id},

SAVED_FILES(AS_EMBEDDED_FILE)

const struct saved_file saved_files[SAVED_FILE_COUNT] = {SAVED_FILES(AS_FILE)};
