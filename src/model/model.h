/* The catalogue: runs, their files and their series. No I/O, and main thread only, so drawing takes no lock.
 * The loader changes it and then calls model_settle; everyone else reads it in between. */
#pragma once

#include "model/asset.h"
#include "model/entry.h"
#include "model/log_file.h"
#include "model/series.h"

/* Other runs that a run belongs with; any may be NULL. */
struct run_relations {
    const struct run *above;                 /* the nearest one in a folder around it */
    const struct run *hparams_run;           /* the sub-run in which PyTorch's add_hparams describes this one */
    const struct run *training, *validation; /* its counterpart, where those are logged as two runs */
    uint32_t sessions;                       /* sub-runs that could be its hparams_run */
    bool is_hparams_run;
    bool is_container; /* it logs nothing over time, and has runs under it */
};

#define LARGEST_PLAN 9e15

/* Each is 0 if the hyperparameters do not say. */
struct plan {
    double steps, epochs;
};

typedef VEC(struct series *) series_vector;

struct run {
    const struct name *name;
    uint32_t colour; /* stays with the name for as long as the program runs */
    VEC(struct log_file *) files;
    series_vector series;  /* by kind, then in natural order of tag */
    series_vector doubles; /* scalars that an earlier source has too, and that only --check looks at */

    /* Summed up by model_settle. */
    size_t kind_start[KIND_COUNT + 1]; /* where each kind begins in `series` */
    bool has_steps, damaged;
    bool nonfinite;  /* a series has diverged; see divergence.h */
    bool has_faults; /* in any file, even one that does not count */
    struct log_facts facts;
    struct plan plan; /* in its own hyperparameters; see run_plan */
    uint32_t writers; /* the most files with scalars that were written at the same time */
    int64_t last_step;
    double first_time, last_time; /* of its points; first_time > last_time if there are none */
    double updated;               /* Unix time of the last write */
    const struct series *densest; /* the scalar series with the most points, or NULL */

    double logging_interval;      /* the seconds between its latest points */
    double written_at, write_gap; /* the last write that we saw happen, and the longest recent pause before one */
    uint32_t writes_seen;
    struct run_relations relations;
    struct map series_by_key, doubles_by_key;
    bool unsettled;
    bool relink; /* strands have come or gone, or their files have changed places */
};

/* A PATH, or a directory under one, that cannot be read. */
struct path_problem {
    const struct name *path, *cause;
};

/* How directories become runs. */
struct run_naming {
    bool split; /* each concurrent writer is a run */
    /* May be NULL. The name of the run that a directory's files join; its own if they join none. */
    const struct name *(*join)(void *context, const struct name *directory);
    void *context;
};

struct model {
    VEC(struct run *) runs; /* in natural order */
    VEC(struct path_problem) problems;
    VEC(struct asset) assets; /* by run, then by path */
    size_t series_of_kind[KIND_COUNT], assets_of_kind[ASSET_KINDS];
    uint64_t version;           /* changes with anything */
    uint64_t catalogue_version; /* changes when a run or a series comes or goes, or an asset changes */

    struct run_naming naming;
    struct map runs_by_name, sets_by_name, colours;
    VEC(struct file_set *) unsettled_sets;
    VEC(struct run *) unsettled;
    VEC(struct asset) asset_news; /* yet to be settled, in the order in which they came */
    struct map asset_paths;
    VEC(struct log_file *) movable; /* see homes.h */
    size_t sorted_runs;             /* the rest are new */
    bool unsorted, files_changed;
    uint64_t divergences;    /* counts the times that a run has become nonfinite */
    uint64_t linked_version; /* of the catalogue, when the runs' relations were last linked */
};

void model_free(struct model *m);
/* NULL if there is none. */
const struct run *model_run(const struct model *m, const struct name *name);
const struct series *run_series(const struct run *run, const struct name *tag, enum series_kind kind);

struct series_list {
    const struct series *const *at;
    size_t len;
};

static inline struct series_list run_series_of(const struct run *run, enum series_kind kind)
{
    const size_t len = run->kind_start[kind + 1] - run->kind_start[kind];
    return (struct series_list){len ? (const struct series *const *)run->series.at + run->kind_start[kind] : NULL, len};
}

/* For a series of any kind but scalars. */
struct entry_ref series_entry(const struct series *s, uint64_t index);
/* For console output, up to `count` entries of one file that end with that one. Else as series_entry. */
struct entry_ref series_entries(const struct series *s, uint64_t index, uint64_t count);

typedef VEC(const struct log_file *) log_file_list;

/* Appends the files that have notes, whether or not they are part of a run, in order of path. */
void model_noted_files(const struct model *m, log_file_list *out);

/* Changes, for the loader. */
/* `known` has the path and the directory, and may have a format, an identity and traits. */
struct log_file *model_add_log(struct model *m, struct log_file known);

static inline struct log_file *model_add_file(struct model *m, const struct name *run, const struct name *path)
{
    return model_add_log(m, (struct log_file){.path = path, .directory = run, .traits.source = SOURCE_EVENTS});
}
/* Forgets what was read from the file. */
void model_empty_file(struct model *m, struct log_file *file);
void model_remove_file(struct model *m, struct log_file *file);
/* Takes over the block, which follows all earlier ones from its file. */
void model_add_block(struct model *m, struct log_file *file, const struct name *tag, enum series_kind kind,
                     const struct name *plugin, struct block *block);
/* Takes in what a read has told of the file. Call it before adding that read's blocks. */
void model_add_facts(struct model *m, struct log_file *file, const struct log_facts *news);
/* To be called after changing a file's fields. */
void model_touch(struct model *m, const struct log_file *file);
void model_note_write(struct model *m, const struct log_file *file, double now);
/* A NULL cause means that the problem is over. */
void model_set_problem(struct model *m, const struct name *path, const struct name *cause);
/* Replaces the asset with that path; ASSET_NONE only removes it. */
void model_set_asset(struct model *m, struct asset asset);
/* Puts every file in the run that the new naming gives it. */
void model_set_naming(struct model *m, struct run_naming naming);
/* The part of model_settle that is in assets.c. */
void model_settle_assets(struct model *m);
void model_settle(struct model *m);
