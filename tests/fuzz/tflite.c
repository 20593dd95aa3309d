/* A TFLite model, and the elements of its constants. */
#include "format/tflite/tflite.h"
#include "fuzz/fuzz.h"
#include "support/flatbuffers.h"

/* As format/held_weights.c would, which needs a file. */
static void decode_constants(const struct graph_def *g, struct bytes file)
{
    VEC_EACH (i, &g->nodes) {
        const struct tensor *const listed = node_def_constant(&g->nodes.at[i]);
        const struct extent place = listed ? listed->left_in_file : (struct extent){0};
        if (!place.len || listed->fault || !listed->storage->decode || place.offset > file.len ||
            place.len > file.len - place.offset)
            continue;
        struct tensor t = {listed->dtype, listed->shape, listed->count};
        struct arena arena = {0};
        struct error err;
        if (listed->storage->decode(&t, bytes_at(file.data + place.offset, place.len), &arena, &err))
            question_tensor(&t);
        arena_free(&arena);
    }
}

static void run(struct bytes input)
{
    struct source source;
    graph_defs defs = {0};
    struct error err = {0};
    source_open_memory(&source, input);
    INSIST(tflite_format.read_file(&source, &defs, &err) ? defs.len == 1 : err.text[0] && !defs.len);
    source_close(&source);
    if (defs.len)
        decode_constants(defs.at, input);
    question_graphs(&defs);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    /* What no converted model has. */
    static const char *const others[] = {
        "{0=i3 2=[{0=[{0=[i3] 1=b17 2=i1} {0=[i9] 2=i1 6={}} {0=[i1] 1=b5 2=i2}]}] 4=[{} {0=<b1 b2>} {0=<i1 i12 i13 "
        "b65>}]}",
        "{0=i3 1=[{0=b32 1=\"Mine\"} {3=i200}] 2=[{0=[{3=\"t\"} {3=\"t\" 5=b1}] 1=[i0] 2=[i0] 3=[{1=[i-1 i1] 2=[i0]}"
        " {0=i1 1=[i1] 2=[i1 i0] 11=b15 12={0=i1 1=i1}}]} {0=[{}] 1=[i0 i0] 2=[i0] 3=[{3=b16 4={0=i1}}]}]}",
        "{0=i3 1=[{3=i132}] 2=[{0=[{0=[i1 i4 i4 i4 i2] 4={2=[f1 f2] 3=[l1] 6=i4}} {0=[i1 i1 i1 i2 i2] 2=i1} {}] 1=[i0] "
        "2=[i2]"
        " 3=[{1=[i0 i1] 2=[i2] 3=b106 4={1=i2 4=b3}}]}] 4=[{} {1=l8 2=l16}]}",
    };
    if (!bytes_ends(bytes_of(path), ".tflite"))
        return;
    seed_add(out, content);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct buffer file = flatbuffer_from(others[i]);
        seed_add(out, buffer_bytes(&file));
        buffer_free(&file);
    }
}

const struct target tflite_target = {"tflite", run, sow};
