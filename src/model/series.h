/* Everything logged under one tag, of one kind, in one run. Main thread only. Read a series after model_settle, and
 * remember it by its names: it is freed when its files go. */
#pragma once

#include "base/map.h"
#include "base/name.h"
#include "model/chain.h"

enum series_kind {
    KIND_SCALAR,
    KIND_HISTOGRAM,
    KIND_TEXT,
    KIND_IMAGE,
    KIND_AUDIO,
    KIND_PR_CURVE,
    KIND_OTHER, /* a plugin that we do not draw */
    /* Those below describe the run, and their steps mean nothing. */
    KIND_HPARAMS, /* a series for each hyperparameter; see datum_pack */
    KIND_GRAPH,
    KIND_META_GRAPH,
    KIND_TRACE,
    KIND_KERAS_MODEL,
    KIND_COUNT,
};

/* Tells the series of a run apart. */
static inline uint64_t series_key(const struct name *tag, enum series_kind kind)
{
    return map_key(tag) * KIND_COUNT + kind;
}

#define NO_POINT UINT64_MAX

/* Over the current points. The indices are of the first point that qualifies, or NO_POINT. */
struct series_stats {
    double min, max;
    uint64_t min_at, max_at, first_nonfinite_at;
    uint64_t nonfinite;
};

struct series {
    struct run *run;
    const struct name *tag;
    const struct name *plugin; /* for KIND_OTHER; NULL if it has no name */
    enum series_kind kind;
    bool unsettled;
    struct chain all;       /* every point, in the order of the run's files */
    struct chain survivors; /* the current points, once any is superseded; until then empty */
    struct series_stats stats;
    struct backlog *backlog;
};

/* The points that nothing has superseded. Steps rise strictly in a scalar series; other kinds keep every entry. */
static inline const struct chain *series_current(const struct series *s)
{
    return s->survivors.len ? &s->survivors : &s->all;
}

static inline uint64_t series_count(const struct series *s)
{
    return chain_count(series_current(s));
}

static inline uint64_t series_superseded(const struct series *s)
{
    return chain_count(&s->all) - series_count(s);
}

static inline struct point series_point(const struct series *s, uint64_t index)
{
    return chain_point(series_current(s), index);
}

static inline struct point series_last(const struct series *s)
{
    const struct block *const last = VEC_LAST(&s->all).block;
    return block_point(last, last->count - 1U);
}

/* Far cheaper than series_last. */
static inline struct number series_last_value(const struct series *s)
{
    const struct block *const last = VEC_LAST(&s->all).block;
    return block_value(last, last->count - 1U);
}

/* Whether there are several points and all have the same step, as when the writer was given none. */
bool series_is_stepless(const struct series *s);

/* For the model: these take effect at series_settle, after which the series may be empty. */
void series_add(struct series *s, struct block *block);
void series_remove_file(struct series *s, const struct log_file *file);
void series_settle(struct series *s);
void series_free(struct series *s);
