/* What a file set shows of the job that wrote it. Internal to the joining of jobs. */
#pragma once

#include "model/file_set.h"
#include "model/jobs/same_curve.h"

/* How well a curve tells one job from another. Schedules and counters are the same in every job of a sweep. */
enum distinctiveness {
    DISTINCT_UNRATED,
    DISTINCT_NOTHING,
    DISTINCT_IF_NOISY,
    DISTINCT_SOME,
    DISTINCT_LOSS,
    DISTINCT_TRAINING_LOSS
};

struct source_curve {
    struct stretch stretch;
    const struct name *tag;
    uint64_t metric;
    enum distinctiveness distinctiveness;
    bool is_abandoned; /* its file later starts again from the beginning */
    bool has_true_clock;
};

/* A value by which to look for the same curve in other sources. */
struct landmark {
    int64_t place; /* a round step, or less than 0 for one of the first points */
    double value;
};

struct job_source {
    struct file_set *set;
    uint64_t serial;  /* no other source has had it */
    uint64_t version; /* changes with its files */
    uint64_t digest;  /* of all that decides which sources it is compared with */

    uint32_t kinds; /* a SOURCE_BIT for each kind, of which a job has one source; 0 for a console that is no run */
    bool is_console, has_curves, has_ended;
    bool has_own_file; /* it is named after a file, and not a directory */
    bool is_stream;    /* that file is NAME.out or NAME.err */
    bool has_trained_again;
    bool has_several_writers;
    bool has_process;                 /* one has been seen to write to it */
    const struct name *marked;        /* a directory that one of its files shows to be a job's; may be NULL */
    const struct name *title;         /* that such a file gives the job; may be NULL */
    VEC(const struct name *) outputs; /* the places to which it says that its job writes */

    /* See job_source_analyse. */
    uint64_t studied_version;
    struct step_span steps;
    double start, end; /* Unix times from a logger's clock; start > end if there are none */
    double modified;
    VEC(struct source_curve) curves;
    VEC(struct landmark) landmarks;

    /* While jobs are worked out. */
    uint32_t index;
    struct bytes job_directory; /* the directory of its job, as far as its own name shows */
};

/* Creates or updates the set's source. Its landmarks are part of its digest only if `with_curves`. */
void job_source_refresh(struct file_set *set, bool with_curves);
/* Brings the second group of fields up to date. */
void job_source_analyse(struct job_source *s);
void job_source_free(struct job_source *s);

/* Whether it can be part of a job. */
static inline bool source_takes_part(const struct job_source *s)
{
    return s->set->makes_run || (s->is_console && (s->outputs.len || s->has_process));
}

/* The rest need studied sources. */
/* Whether `later` resumes the job of `earlier`, if they are one job at all. */
bool source_goes_on_from(const struct job_source *later, const struct job_source *earlier);
/* Whether they are of one kind, and neither goes on from the other. */
bool sources_compete(const struct job_source *a, const struct job_source *b);
/* Whether one was over well before the other began. */
bool sources_are_apart_in_time(const struct job_source *a, const struct job_source *b);
/* Whether `s` has no clock, and its files were written long after the other's clock and files say that it ended. */
bool source_is_late(const struct job_source *s, const struct job_source *other);
/* The seconds between the last writes to the two; infinite if a copy may have changed their files' times. */
double sources_end_gap(const struct job_source *a, const struct job_source *b);
