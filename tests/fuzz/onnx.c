/* ONNX models, as files and in the short notation that reaches the shape rules sooner. */
#include "format/onnx/onnx.h"
#include "format/graph_format.h"
#include "format/proto/proto_strip.h"
#include "fuzz/fuzz.h"
#include "support/onnx_sketch.h"
#include "support/sketch.h"

/* What was left in the file is decoded as it would be when its value is asked for. */
static void question_left(const struct tensor *left, struct bytes input)
{
    const struct extent place = left->left_in_file;
    struct tensor t = {left->dtype, left->shape, left->count};
    struct arena arena = {0};
    struct error err;
    if (left->storage->decode && place.len <= input.len && place.offset <= input.len - place.len &&
        left->storage->decode(&t, bytes_at(input.data + place.offset, place.len), &arena, &err))
        question_tensor(&t);
    INSIST(!left->storage->file || left->storage->file->text[0] != '/');
    arena_free(&arena);
}

static void run_file(struct bytes input)
{
    struct source source;
    struct error err;
    graph_defs defs = {0};
    source_open_memory(&source, input);
    onnx_match(&(struct file_head){&source});
    INSIST(onnx_format.read_file(&source, &defs, &err) || err.text[0]);
    for (size_t i = 0; defs.len && i < defs.at->nodes.len; i++) {
        const struct tensor *const t = node_def_constant(&defs.at->nodes.at[i]);
        if (t && t->storage)
            question_left(t, input);
    }
    question_graphs(&defs);
    source_close(&source);
}

static void run_sketch(struct bytes input)
{
    struct buffer file = {0};
    onnx_sketch_write(&file, input);
    run_file(buffer_bytes(&file));
    buffer_free(&file);
}

static void sow_sketches(seed_list *out, const char *path, struct bytes content)
{
    while (content.len && bytes_ends(bytes_of(path), "/onnx_shapes.txt"))
        seed_add(out, sketch_next(&content));
}

static void sow_files(seed_list *out, const char *path, struct bytes content)
{
    struct buffer text = {0};
    struct buffer file = {0};
    if (!bytes_ends(bytes_of(path), "/onnx_shapes.txt"))
        return;
    buffer_puts(&text, "weight long {");
    buffer_repeat(&text, "-1,", STRIP_BULK_BYTES / 8);
    while (content.len) {
        buffer_truncate(&file, 0);
        onnx_sketch_write(&file, text.len ? buffer_bytes(&text) : sketch_next(&content));
        seed_add(out, buffer_bytes(&file));
        buffer_free(&text);
    }
    buffer_free(&file);
}

const struct target onnx_target = {"onnx", run_file, sow_files};
const struct target onnx_ops_target = {"onnx_ops", run_sketch, sow_sketches};
