/* The pairs of sources that may be one job, and what their contents say about it. Internal to the joining of jobs. */
#pragma once

#include "model/jobs/job_source.h"

typedef VEC(struct job_source *) source_list;

enum curve_match {
    CURVES_UNKNOWN,
    CURVES_SAME,
    CURVES_DIFFER,
    CURVES_PART,       /* after agreeing for a while, as a try does with the job that was resumed from its checkpoint */
    CURVES_CONTRADICT, /* even their validation losses differ, which are never running means */
    CURVES_OF_TWINS,   /* the same values at other times */
};

/* What depends on the two sources alone. */
struct verdict {
    enum curve_match curve_match;
    bool is_timed;     /* the curves are known to be the same at the same times */
    bool is_abandoned; /* they are the same in what a console printed before it started again */
    bool compete, are_apart;
    bool is_late;     /* one has no clock, and was written to long after the other had ended */
    bool goes_on[2];  /* from the other */
    uint8_t distance; /* in time: each unit is a factor of four */
};

enum { DISTANCE_UNKNOWN = UINT8_MAX };

struct pair {
    struct job_source *sources[2]; /* in order of name */
    uint64_t versions[2];          /* of the sources, when the verdict was reached */
    struct verdict verdict;
    bool names[2]; /* the other */
    bool share_directory, share_process;
    bool is_output[2]; /* of the other's process */
    bool is_marked;    /* a file shows that directory to be a job's */
    bool is_common;    /* too many sources have this curve for all to be compared */
};

/* A zeroed one is empty. */
struct pairs {
    VEC(struct pair *) list;
    struct map by_sources, earlier;
};

/* Empties the list. Until pairs_end, the verdicts of the pairs that come back are kept. */
void pairs_begin(struct pairs *p);
/* Adds the pair if it is new, with its verdict. */
struct pair *pairs_obtain(struct pairs *p, struct job_source *a, struct job_source *b);
void pairs_end(struct pairs *p);
/* NULL if there is none. */
struct pair *pairs_find(const struct pairs *p, const struct job_source *a, const struct job_source *b);
/* Brings the verdicts up to date, and returns whether any changed. */
bool pairs_judge(struct pairs *p);
void pairs_free(struct pairs *p);
