/* What a series holds. One tag can have a series of each kind. */
#pragma once

#include "base/map.h"
#include "base/name.h"

enum series_kind {
    KIND_SCALAR,
    KIND_HISTOGRAM,
    KIND_TEXT,
    KIND_CONSOLE, /* what the job printed: its entries are the lines of one stream, to be read together */
    KIND_IMAGE,
    KIND_AUDIO,
    KIND_PR_CURVE,
    KIND_OTHER, /* a plugin that we do not draw */
    /* Those below describe the run, and their steps mean nothing. */
    KIND_HPARAMS, /* a series for each hyperparameter */
    KIND_GRAPH,
    KIND_META_GRAPH,
    KIND_TRACE,
    KIND_KERAS_MODEL,
    /* What a log declares about a metric, or about all with a prefix if the tag ends in *; see declared.h. */
    KIND_GOAL,     /* a boolean: whether higher is better */
    KIND_X_TAG,    /* the tag to chart it against */
    KIND_REPLACED, /* deletes the hyperparameters at or under the tag that have lower steps */
    KIND_OUTPUT,   /* the tag is a place to which a console says that its job writes */
    KIND_COUNT,
};

/* The prefix of the tags that measure the machine rather than the training. */
#define SYSTEM_TAG_PREFIX "system/"

/* Whether its values are made by datum_pack. */
static inline bool series_kind_holds_datums(enum series_kind kind)
{
    return kind == KIND_HPARAMS || kind == KIND_GOAL || kind == KIND_X_TAG;
}

/* A key that is unique among the series of a run. */
static inline uint64_t series_key(const struct name *tag, enum series_kind kind)
{
    return map_key(tag) * KIND_COUNT + kind;
}
