/* The catalogue: runs, their files and their series. No I/O, and main thread only, so drawing takes no lock.
 * It is changed by the loader's messages (see model_message.h), and read after model_settle. */
#pragma once

#include "model/asset.h"
#include "model/entry.h"
#include "model/file_set.h"
#include "model/host.h"
#include "model/model_message.h"
#include "model/series.h"

/* Other runs that a run belongs with; any may be NULL. */
struct run_relations {
    const struct run *above;                 /* the nearest run in an ancestor directory */
    const struct run *hparams_run;           /* the sub-run in which PyTorch's add_hparams describes this one */
    const struct run *training, *validation; /* its counterpart, when the two are logged as separate runs */
    uint32_t sessions;                       /* sub-runs that could be its hparams_run */
    double session_time;                     /* when the last of those was written */
    bool is_hparams_run;
    bool is_container; /* it logs nothing over time, and has runs under it */
};

#define LARGEST_PLAN 9e15

/* Each is 0 if the hyperparameters do not say. */
struct plan {
    double steps, epochs;
};

typedef VEC(struct series *) series_vector;

/* The process and the Slurm job behind a run. */
struct run_job {
    enum liveness liveness;
    const struct log_writer *writer; /* these two are zeroed if nothing is known */
    const struct batch_job *batch;
    const struct name *host, *id; /* may be NULL */
    bool is_whole_batch;          /* its console is the Slurm job's */
    double started_at;
    double progressed_at; /* set only while it is alive */
};

struct run {
    const struct name *name;
    uint32_t colour; /* on the screen, where it stays with this name */
    const struct model *model;
    VEC(struct log_file *) files;
    VEC(const struct file_set *) sources; /* the first gives the run its name */
    series_vector series;                 /* by kind, then in natural order of tag */
    series_vector duplicates;             /* scalars that a higher-priority source also has; only --check reads them */
    struct computed_set *computed;        /* see computed_series.h */
    struct run_derivations *derivations;  /* see defined/defined.h; may be NULL */
    struct diagnosis *diagnosis;          /* see findings/findings.h */
    struct metric_index *metrics;
    struct log_file *samples; /* what its GPUs did while we watched; may be NULL */

    /* Computed by model_settle. */
    uint64_t version;                  /* changes with anything that it has logged; unique among all runs */
    uint64_t catalogue_version;        /* the model's, when one of its own series last came or went */
    size_t kind_start[KIND_COUNT + 1]; /* where each kind begins in `series` */
    bool has_steps, damaged;
    bool nonfinite;            /* a series has fatal NaNs; see nan_verdict.h */
    bool has_logger;           /* some of its scalars come from another source than a console */
    bool console_counts_alike; /* its steps are known to be the logger's */
    bool has_borrowed_title;   /* from a later source */
    bool has_faults;           /* in any file, even a sidecar, whose faults do not set `damaged` */
    struct log_facts facts;
    struct run_job job;
    struct plan plan; /* in its own hyperparameters; see run_plan */
    uint32_t writers; /* the most files with scalars that were written at the same time */
    int64_t last_step;
    double first_time, last_time; /* of its points; first_time > last_time if there are none */
    double updated;               /* Unix time of the last write */
    const struct host *host;      /* that had it, and by whose clock the run's times are */
    const struct series *densest; /* the scalar series with the most points, or NULL */

    double logging_interval;      /* the seconds between its latest points */
    double written_at, write_gap; /* the last write that we saw happen, and the longest recent pause before one */
    uint32_t writes_seen;
    struct run_relations relations;
    struct map series_by_key, duplicates_by_key;
    bool unsettled;
    bool relink; /* strands were added or removed, or their files were reordered */
};

/* How directories become runs, and tags metrics. */
struct run_naming {
    bool split; /* each source of a job, and each concurrent writer, is a run */
    /* May be NULL. Maps a directory to the name of the run that its files join, or to itself if they join none. */
    const struct name *(*join)(void *context, const struct name *directory);
    void *context;
    /* May be NULL. Maps a tag to the name that the user has given its metric, or to itself. */
    const struct name *(*alias)(void *context, const struct name *tag);
};

struct model {
    VEC(struct run *) runs; /* in natural order */
    VEC(struct path_problem) problems;
    VEC(struct asset) assets; /* by run, then by path */
    VEC(struct host *) hosts; /* in order of their first messages */
    bool keeps_samples;       /* the use of GPUs becomes series */
    double defining_seconds;  /* the most that one model_settle spends on defined series; 0 for no limit */
    bool is_defining;         /* that was not enough, so settle again */
    size_t series_of_kind[KIND_COUNT], assets_of_kind[ASSET_KINDS];
    uint64_t version;           /* changes with anything */
    uint64_t catalogue_version; /* changes when a run or a series comes or goes, or an asset changes */

    struct run_naming naming;
    struct map runs_by_name, sets_by_name, colours;
    struct definitions *definitions; /* may be NULL */
    struct metric_index *metrics;
    set_list unsettled_sets;
    VEC(struct run *) unsettled;
    VEC(struct asset) asset_changes; /* updates that wait for model_settle, in order of arrival */
    struct map asset_paths;
    VEC(struct log_file *) movable; /* see placement.h */
    size_t sorted_runs;             /* how many of `runs` are sorted; the rest are new */
    bool unsorted, files_changed;
    uint64_t nan_runs_seen;  /* counts the times that a run has become nonfinite */
    uint64_t linked_version; /* catalogue_version when the runs' relations were last linked */
};

void model_free(struct model *m);
/* NULL if there is none. */
const struct run *model_run(const struct model *m, const struct name *name);
/* The run of that name, or with a source of that name. */
const struct run *model_job(const struct model *m, const struct name *name);
/* NULL if no message has been about it. The name is NULL for this machine. */
const struct host *model_host(const struct model *m, const struct name *name);
const struct series *run_series(const struct run *run, const struct name *tag, enum series_kind kind);

/* What the clock of the run's host shows when ours shows `now`. */
static inline double run_clock(const struct run *run, double now)
{
    return now + run->host->link.clock_lead;
}

/* When it was last written to, by our clock. */
static inline double run_updated(const struct run *run)
{
    return run->updated - run->host->link.clock_lead;
}

struct series_list {
    const struct series *const *at;
    size_t len;
};

/* The run's series of the kinds from `first` to `last`. */
static inline struct series_list run_series_among(const struct run *run, enum series_kind first, enum series_kind last)
{
    const size_t len = run->kind_start[last + 1] - run->kind_start[first];
    return (struct series_list){len ? (const struct series *const *)run->series.at + run->kind_start[first] : NULL,
                                len};
}

static inline struct series_list run_series_of(const struct run *run, enum series_kind kind)
{
    return run_series_among(run, kind, kind);
}

/* For a series of any kind but scalars and consoles. */
struct entry_ref series_entry(const struct series *s, uint64_t index);

/* Whether any log is of another kind, or is a console that names a run. */
bool model_has_other_sources(const struct model *m, enum log_source kind);

typedef VEC(const struct log_file *) log_file_list;

/* Appends the files that have notes, whether or not they are part of a run, in order of path. */
void model_noted_files(const struct model *m, log_file_list *out);

/* Numbers the colours in the order of the runs, which arrive in any order. */
void model_order_colours(struct model *m);
/* Puts every file in the run that the new naming gives it. */
void model_set_naming(struct model *m, struct run_naming naming);
/* Works out the runs and series from the files, after any change. */
void model_settle(struct model *m);
