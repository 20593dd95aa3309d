/* The demo's runs, compiled in from share/demo. */
#pragma once

#include "base/bytes.h"

enum { RECORDING_COUNT = 9, RECORDING_LAST_STEP = 500, SAVED_FILE_COUNT = 4 };

struct recording {
    const char *run;
    struct bytes (*gzipped_events)(void);
    double head_start; /* steps already made when the demo opens; far past the last for a run that ended long ago */
    int64_t last_step;
    const char *printed; /* what the job prints as it ends; may be NULL */
};

extern const struct recording recordings[RECORDING_COUNT];

/* The checkpoints of one run, which are there from the start. */
struct saved_file {
    const char *path;
    struct bytes (*content)(void);
};

extern const struct saved_file saved_files[SAVED_FILE_COUNT];
