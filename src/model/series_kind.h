/* What a series holds. One tag can have a series of each kind. */
#pragma once

#include "base/map.h"
#include "base/name.h"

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
