/* Everything logged under one tag, of one kind, in one run: the strands of its files, joined. Main thread only. Read a
 * series after model_settle, and refer to it later by run name and tag: it is freed when its files are removed. */
#pragma once

#include "model/strand.h"

#include <math.h>

#define NO_POINT UINT64_MAX

/* Over the current points. The indices are for series_point, of the first point that qualifies, or NO_POINT. */
struct series_stats {
    double min, max;
    uint64_t min_at, max_at, first_nonfinite_at;
    uint64_t nonfinite;
};

struct series {
    struct run *run;
    const struct name *tag;
    const struct name *plugin; /* NULL if it has no name */
    enum series_kind kind;
    bool stepless;          /* it has several points, all at one step, as when the writer was given none */
    bool relinked;          /* its list of strands was rebuilt since it was last settled */
    bool is_defined;        /* by an expression, so it has no strands and its blocks no file */
    bool is_same_curve;     /* it is a duplicate, with the values of the series that is shown */
    struct strand *strands; /* in the order of the run's files */
    /* Files that were written at the same time cannot be one curve. A scalar series of such files has a line for each
     * writer, which is a series too. Its own chains are then those of the line that has reached the highest step, while
     * its counts and statistics cover all the lines. NULL if there is one writer. */
    struct series_lines *lines;
    struct chain all;       /* every point, in the order of the run's files */
    struct chain survivors; /* the current points, once any is superseded; until then empty */
    struct chain tail;      /* the last links of both, where later sources continue it; see continuation.h */
    uint64_t tail_basis;
    struct series *twin; /* the next of the run's duplicates that has this metric */
    uint64_t count, superseded;
    uint64_t version; /* changes when the points or their supersession do; unique among all series */
    struct series_stats stats;
};

struct series_lines {
    VEC(struct series *) each;
};

static inline size_t series_line_count(const struct series *s)
{
    return s->lines ? s->lines->each.len : 1;
}

static inline const struct series *series_line(const struct series *s, size_t line)
{
    return s->lines ? s->lines->each.at[line] : s;
}

/* The points that nothing has superseded. Steps never go back in a scalar series; other kinds keep every entry. */
static inline const struct chain *series_current(const struct series *s)
{
    return s->survivors.len ? &s->survivors : &s->all;
}

static inline uint64_t series_count(const struct series *s)
{
    return s->count;
}

static inline uint64_t series_superseded(const struct series *s)
{
    return s->superseded;
}

/* The block that holds current point *index; sets *index to its position in that block. Points are numbered across all
 * the lines, one line after another. */
const struct block *series_block_at(const struct series *s, uint64_t *index);

static inline struct point series_point(const struct series *s, uint64_t index)
{
    const struct block *const b = series_block_at(s, &index);
    return block_point(b, index);
}

static inline const struct block *series_last_block(const struct series *s)
{
    return VEC_LAST(series_current(s)).block;
}

static inline struct point series_last(const struct series *s)
{
    return block_point(series_last_block(s), series_last_block(s)->count - 1U);
}

/* Far cheaper than series_last. */
static inline struct number series_last_value(const struct series *s)
{
    return block_value(series_last_block(s), series_last_block(s)->count - 1U);
}

/* How many links of `all` are left without a tail that has no times. */
static inline size_t series_timed_links(const struct series *s)
{
    return s->all.len - (s->tail.len && isnan(VEC_LAST(&s->tail).block->last_time) ? s->tail.len : 0);
}

static inline bool series_ends_nonfinite(const struct series *s)
{
    return s->stats.nonfinite && !isfinite(number_real(series_last_value(s)));
}

/* Internal to the model: updates the series from its strands, of which there must be at least one. */
void series_settle(struct series *s);
void series_free(struct series *s);

/* For a series that is computed from others, and has no strands. Its steps must never go back. */
void series_append(struct series *s, struct block *block);
void series_truncate(struct series *s, size_t links);
