/* A TFLite model, and the elements of its constants. */
#include "format/tflite/tflite.h"
#include "fuzz/fuzz.h"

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
    if (bytes_ends(bytes_of(path), ".tflite"))
        seed_add(out, content);
}

const struct target tflite_target = {"tflite", run, sow};
