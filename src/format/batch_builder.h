/* Sorts the points that a format reads into blocks, one series at a time. Belongs to one worker. */
#pragma once

#include "base/arena.h"
#include "data/hparam.h"
#include "format/batch.h"

/* The points of one series. */
struct batch_stream {
    struct block_builder builder;
    VEC(struct block *) sealed;
    const struct name *tag, *plugin;
    enum series_kind kind;
};

/* A zeroed one is empty. */
struct batch_builder {
    VEC(struct batch_stream *) streams;
    series_datums datums; /* in file order */
    struct map streams_by_key, names;
    struct arena arena;
};

/* Interns without taking a lock for text that it has seen. */
static inline const struct name *batch_name(struct batch_builder *b, struct bytes text)
{
    return name_cached(&b->names, text);
}

/* The stream is valid until the builder is finished. */
struct batch_stream *batch_stream_for(struct batch_builder *b, const struct name *tag, enum series_kind kind);
/* Registers a stream that the format stores in its own structures, for speed. batch_stream_for does not find it. */
void batch_adopt_stream(struct batch_builder *b, struct batch_stream *stream);
void batch_stream_seal(struct batch_stream *stream);

__attribute__((always_inline)) static inline void batch_stream_add(struct batch_stream *stream, int64_t step,
                                                                   double wall_time, struct number value)
{
    if (!builder_accepts(&stream->builder, value.type))
        batch_stream_seal(stream);
    builder_add(&stream->builder, step, wall_time, value);
}

/* For the kinds that hold datums, which have no streams. */
static inline void batch_add_datum(struct batch_builder *b, struct series_datum datum)
{
    VEC_PUSH(&b->datums, datum);
}

/* Every format adds hyperparameters through these two, which mask secrets. */
void batch_add_hparam(struct batch_builder *b, struct hparam hparam, int64_t step, double wall_time);
void batch_add_hparams(struct batch_builder *b, const hparam_list *hparams);

/* Moves the points to the batch, and leaves the builder empty. */
void batch_builder_finish(struct batch_builder *b, struct batch *out);
