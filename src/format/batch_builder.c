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
    batch_stream_add(batch_stream_for(b, hparam.name, KIND_HPARAMS), step, wall_time,
                     datum_pack(secrets_mask(name_bytes(hparam.name), hparam.value)));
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
    struct batch_block series = {.tag = stream->tag, .plugin = stream->plugin, .kind = stream->kind};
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

void batch_builder_finish(struct batch_builder *b, struct batch *out)
{
    VEC_SORT(&b->streams, compare_streams); /* here rather than on the main thread */
    VEC_EACH (i, &b->streams)
        drain(b->streams.at[i], out);
    VEC_FREE(&b->streams);
    map_free(&b->streams_by_key);
    map_free(&b->names);
    arena_free(&b->arena);
}
