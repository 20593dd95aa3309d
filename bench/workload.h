/* Log directories of known shapes, generated once and the same on every machine. */
#pragma once

#include <stdint.h>

enum writer { WRITER_PYTORCH, WRITER_TF2 };

struct workload {
    const char *name;
    int runs, tags, steps;
    enum writer writer;
    int steps_per_image; /* 0 for no images */
    int steps_per_lap;   /* after which they count from 0 again; 0 for never */
    /* Given a data set, the runs are in logs/ and it is beside them in data/. Its files are empty. */
    int data_folders, data_files;
    const char *data_suffix;
};

enum workload_id {
    WORKLOAD_LONG,
    WORKLOAD_SWEEP,
    WORKLOAD_WIDE,
    WORKLOAD_MEDIA,
    WORKLOAD_TENFOLD,
    WORKLOAD_FLEET,
    WORKLOAD_CLUSTER,
    WORKLOAD_HORDE,
    WORKLOAD_LAPS,
    WORKLOAD_FOLDERS,
    WORKLOAD_MORE_FOLDERS,
    WORKLOAD_IMAGES,
    WORKLOAD_SHARDS,
    WORKLOAD_MORE_SHARDS,
    WORKLOAD_YOUNG,
    WORKLOAD_LONE,
    WORKLOAD_COUNT
};

extern const struct workload workloads[WORKLOAD_COUNT];

static inline uint64_t workload_series(const struct workload *w)
{
    return (uint64_t)w->runs * (uint64_t)w->tags;
}

static inline uint64_t workload_points(const struct workload *w)
{
    return workload_series(w) * (uint64_t)w->steps;
}

/* Generates the workload under `parent` unless it is there already. The caller frees the returned path. */
char *workload_prepare(const struct workload *w, const char *parent);
/* Logs one more step to a second file of the run, as of now. Returns the bytes written. */
uint64_t workload_append(const struct workload *w, const char *directory, int run, int step);
void workload_forget_appended(const char *directory, int run);
/* Replaces a file as rsync does, with one that has these steps of the workload. */
void workload_replace(const struct workload *w, const char *path, int first_step, int steps);
/* Makes the directory of a run, if need be. The caller frees its path. */
char *workload_run_path(const char *directory, int run);
