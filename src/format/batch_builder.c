#include "format/batch_builder.h"

#include "data/secrets.h"

#include <math.h>

void batch_adopt_stream(struct batch_builder *b, struct batch_stream *stream)
{
    VEC_PUSH(&b->streams, stream);
}

struct batch_stream *batch_stream_for(struct batch_builder *b, const struct name *tag, enum series_kind kind)
{
    struct batch_stream *stream = map_get(&b->streams_by_key, series_key(tag, kind));
    if (!stream) {
        stream = ARENA_NEW(&b->arena, struct batch_stream, 1);
        *stream = (struct batch_stream){.tag = tag, .kind = kind};
        map_put(&b->streams_by_key, series_key(tag, kind), stream);
        batch_adopt_stream(b, stream);
    }
    return stream;
}

void batch_stream_seal(struct batch_stream *stream)
{
    VEC_PUSH(&stream->sealed, builder_seal(&stream->builder, NULL));
}

void batch_add_hparam(struct batch_builder *b, struct hparam hparam, int64_t step, double wall_time)
{
    const struct datum value = secrets_mask(name_bytes(hparam.name), hparam.value);
    batch_add_datum(b, (struct series_datum){hparam.name, KIND_HPARAMS, step, wall_time, value});
}

void batch_add_hparams(struct batch_builder *b, const hparam_list *hparams)
{
    VEC_EACH (i, hparams)
        batch_add_hparam(b, hparams->at[i], 0, NAN);
}

static int compare_streams(const void *a, const void *b)
{
    const struct batch_stream *const x = *(const struct batch_stream *const *)a;
    const struct batch_stream *const y = *(const struct batch_stream *const *)b;
    return x->kind != y->kind ? ORDER(x->kind, y->kind) : name_compare(x->tag, y->tag);
}

static void drain(struct batch_stream *stream, struct batch *out)
{
    struct series_block series = {.tag = stream->tag, .plugin = stream->plugin, .kind = stream->kind};
    VEC_EACH (i, &stream->sealed) {
        series.block = stream->sealed.at[i];
        VEC_PUSH(&out->blocks, series);
    }
    series.block = builder_seal(&stream->builder, NULL);
    if (series.block)
        VEC_PUSH(&out->blocks, series);
    VEC_FREE(&stream->sealed);
    builder_free(&stream->builder);
}

/* The datums of one series keep their order. */
static int compare_datums(const void *a, const void *b)
{
    const struct series_datum *const x = *(const struct series_datum *const *)a;
    const struct series_datum *const y = *(const struct series_datum *const *)b;
    return x->kind != y->kind ? ORDER(x->kind, y->kind) : x->tag != y->tag ? name_compare(x->tag, y->tag) : ORDER(x, y);
}

static void drain_datums(series_datums *datums, struct batch *out)
{
    VEC(const struct series_datum *) sorted = {0};
    VEC_EACH (i, datums)
        VEC_PUSH(&sorted, &datums->at[i]);
    VEC_SORT(&sorted, compare_datums);
    VEC_EACH (i, &sorted)
        VEC_PUSH(&out->datums, *sorted.at[i]);
    VEC_FREE(&sorted);
    VEC_FREE(datums);
}

void batch_builder_finish(struct batch_builder *b, struct batch *out)
{
    drain_datums(&b->datums, out);
    VEC_SORT(&b->streams, compare_streams); /* here rather than on the main thread */
    VEC_EACH (i, &b->streams)
        drain(b->streams.at[i], out);
    VEC_FREE(&b->streams);
    map_free(&b->streams_by_key);
    map_free(&b->names);
    arena_free(&b->arena);
}
