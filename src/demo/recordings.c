#include "demo/recordings.h"

#include "base/embed.h"

/* Only one head start is a whole number. That makes its run the most recently written, so the first screen shows it. */
#define RECORDINGS(X)                                            \
    X(slow0, "lr0.003/seed0", 9000.5, RECORDING_LAST_STEP, NULL) \
    X(slow1, "lr0.003/seed1", 1500.5, 330, out_of_memory_text)   \
    X(slow2, "lr0.003/seed2", 190.5, RECORDING_LAST_STEP, NULL)  \
    X(good0, "lr0.03/seed0", 6000.5, RECORDING_LAST_STEP, NULL)  \
    X(good1, "lr0.03/seed1", 340, RECORDING_LAST_STEP, NULL)     \
    X(good2, "lr0.03/seed2", 210.5, RECORDING_LAST_STEP, NULL)   \
    X(wild0, "lr0.3/seed0", 4000.5, RECORDING_LAST_STEP, NULL)   \
    X(wild1, "lr0.3/seed1", 3000.5, 140, NULL)                   \
    X(wild2, "lr0.3/seed2", 50.5, RECORDING_LAST_STEP, NULL)

/* The curves are recorded; this death is made up. */
static const char out_of_memory_text[] =
    "Traceback (most recent call last):\n"
    "  File \"train.py\", line 107, in train\n"
    "    summary, value, _ = session.run([summaries[\"train\"], loss, update], batch)\n"
    "tensorflow.python.framework.errors_impl.ResourceExhaustedError: OOM when allocating tensor with shape[64,8,8,8]\n";

#define AS_EMBED(id, run, ...) EMBED(id, "demo/" run "/events.out.tfevents.gz")
#define AS_ROW(id, run, ...) {run, id, __VA_ARGS__},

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
