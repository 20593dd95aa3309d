/* What the parts of --check share. */
#pragma once

#include "load/fetch/example_check.h"
#include "report/report.h"
#include "report/runs/seen_points.h"

/* How long a fault must last to be reported: NFS can show zeros where data has yet to arrive, and a read can fail
 * once. */
enum { MEND_SECONDS = 5 };

struct check_row {
    const struct name *run;
    const char *problem;
    const struct name *tag;
    struct datum step;
    const struct name *file;
    struct datum offset, record;
    struct shape index; /* of an element; with no rank for none */
    bool is_survivable; /* it does not show that the job is lost, so with --pid it is only a warning */
};

enum check_pass {
    PASS_BASELINE, /* for --new: takes note of what was there before the start */
    PASS_LIVE,     /* more is being written, so damage may be transient */
    PASS_FINAL,
};

struct check {
    struct report *report;
    struct rows rows;
    bool process_ended; /* that of --pid */
    enum check_pass pass;
    double started;          /* Unix time */
    double due;              /* the Unix time by which to look again */
    struct seen_points seen; /* while following */
    struct map checked_at;   /* a run's name -> a serial */
    struct map old_faults;   /* that were there before --new began */
    struct map old_failures; /* the names of the runs that had failed by then */
    struct map old_breaches; /* a run's name and a rule of --fail-on that it broke by then */
    struct map warned;
    struct map unread_hosts;                    /* that have records or checkpoints which were to be checked */
    bool knows_own_runs;                        /* some run is known to be of the process of --pid */
    double job_started;                         /* Unix time; that of the check if it is not known */
    struct map faults_since;                    /* the Unix time at which each fault was first seen */
    struct map watched;                         /* the names of the runs that have passed --where at some time */
    example_rules rules;                        /* from --model */
    uint64_t others_checked;                    /* records, and tensors of checkpoints */
    uint64_t weights_checked;                   /* the tensors alone */
    uint64_t weights_opaque, weights_undecoded; /* skipped because of their type */
    struct map checkpoints;                     /* how far the check of each has come, by path */
    bool awaits_mending;                        /* of a fault that is still young */
    bool awaits_checkpoint;                     /* that is still being written */
};

PRINTF_LIKE(3, 4) void check_write(struct check *c, struct check_row f, const char *format, ...);

static inline struct datum check_last_step(const struct run *run)
{
    return run->has_steps ? datum_number(number_i64(run->last_step)) : (struct datum){0};
}

/* Whether the run passes the filters, or once did. With --pid, it must not be known to be another job's. */
bool check_watches(struct check *c, const struct run *run);
/* False, with a message, for a file on another host. */
bool check_can_read(struct check *c, const struct asset *a);

/* NaN and Inf, in scalars and histograms. */
void check_values(struct check *c);
/* Damage, and what cannot be read. */
void check_files(struct check *c);
/* Failures, and the rules of --fail-on. */
void check_outcomes(struct check *c);
/* False, with a message, if a rule names what no run has, and nothing is to be waited for. */
bool check_bind_rules(const struct check *c);
/* For --stale. */
void check_silence(struct check *c);
/* For --stale with --pid. */
void check_job_silence(struct check *c);

/* For --model. False, with a message, if the model says nothing about records. */
bool check_read_rules(struct check *c);
void check_records(struct check *c);

/* Checkpoints: those that were asked about, and have not been checked yet. */
void check_weights(struct check *c);
