/* GGUF, NumPy's archives, HDF5 and the names of Keras's weights, and distributed checkpoints. */
#include "base/path.h"
#include "format/keras/weight_keys.h"
#include "fuzz/fuzz.h"
#include "fuzz/weight_questions.h"
#include "support/files.h"
#include "support/zips.h"

/* Whole, and cut short in a few places. */
static void sow_cuts(seed_list *out, struct bytes content)
{
    for (size_t parts = 1; parts <= 3; parts++)
        seed_add(out, bytes_at(content.data, content.len / parts));
}

static void run_gguf(struct bytes input)
{
    file_write("whole", input);
    question_weights(FORMAT_GGUF, "whole");
}

static void sow_gguf(seed_list *out, const char *path, struct bytes content)
{
    if (bytes_ends(bytes_of(path), ".gguf"))
        sow_cuts(out, content);
}

/* As an archive, and as the array in one. */
static void run_npz(struct bytes input)
{
    struct zip_writer w = {0};
    file_write("whole", input);
    question_weights(FORMAT_NPZ, "whole");
    zip_writer_add(&w, "stored.npy", input, ZIP_STORED);
    zip_writer_add(&w, "deflated.npy", input, ZIP_DEFLATED);
    zip_writer_finish(&w);
    file_write("wrapped", buffer_bytes(&w.out));
    question_weights(FORMAT_NPZ, "wrapped");
    buffer_free(&w.out);
}

static void sow_npz(seed_list *out, const char *path, struct bytes content)
{
    if (bytes_ends(bytes_of(path), ".npz") || bytes_ends(bytes_of(path), ".npy"))
        sow_cuts(out, content);
}

/* libhdf5 may well crash on these. That must end only the child. */
static void run_hdf5(struct bytes input)
{
    file_write("whole", input);
    question_weights(FORMAT_HDF5, "whole");
}

static void sow_hdf5(seed_list *out, const char *path, struct bytes content)
{
    if (bytes_ends(bytes_of(path), ".h5") || bytes_ends(bytes_of(path), ".keras"))
        sow_cuts(out, content);
}

/* What a child might describe, with a model's configuration among it. */
static void run_weight_keys(struct bytes input)
{
    json_object *root;
    struct buffer key = {0};
    if (!json_read(input, &root, &(struct error){0}))
        return;
    struct key_maker maker = {json_item(root, 0)};
    key_maker_learn(&maker, root);
    for (size_t i = 0; i < json_length(root); i++) {
        const struct bytes path = bytes_of(json_text(json_member(json_item(root, i), "path")));
        key_of_numbered(&maker, path, &key);
        key_of_named(path, &key);
        buffer_truncate(&key, 0);
    }
    map_free(&maker.groups);
    buffer_free(&key);
    json_object_put(root);
}

static void sow_weight_keys(seed_list *out, const char *path, struct bytes content)
{
    static const char *const paths[] = {"layers/dense_1/vars/0",
                                        "layers/lstm/cell/vars/1",
                                        "vars/0",
                                        "optimizer/vars/3",
                                        "model_weights/dense/dense/kernel:0",
                                        "optimizer_weights/Adam/iter:0"};
    (void)path, (void)content;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *const text = xformat("[{\"config\":{\"layers\":[{\"class_name\":\"Dense\"},{\"class_name\":\"Dense\"}]}},"
                                   "{\"path\":\"layers/lstm/vars\",\"name\":\"memory\"},{\"path\":\"%s\"}]",
                                   paths[i]);
        seed_add(out, bytes_of(text));
        free(text);
    }
}

static const char *const distributed_files[] = {".metadata", "__0_0.distcp", "__1_0.distcp"};

/* Each file follows two bytes that give its length. */
static void run_distributed(struct bytes input)
{
    for (size_t i = 0; i < COUNT_OF(distributed_files); i++) {
        const size_t len = input.len < 2 ? 0 : MIN(load_u16(input.data), input.len - 2);
        input = bytes_from(input, MIN(input.len, 2));
        file_write(distributed_files[i], bytes_at(input.data, len));
        input = bytes_from(input, len);
    }
    question_weights(FORMAT_DISTRIBUTED, ".metadata");
}

static void sow_distributed(seed_list *out, const char *path, struct bytes content)
{
    struct buffer seed = {0};
    (void)content;
    for (size_t i = 0; bytes_ends(bytes_of(path), ".distcp") && i < COUNT_OF(distributed_files); i++) {
        struct buffer file = {0};
        char *const beside = path_join(path_parent(bytes_of(path)), distributed_files[i]);
        file_read(beside, &file);
        buffer_add(&seed, bytes_at(&(uint16_t){(uint16_t)file.len}, 2));
        buffer_add(&seed, buffer_bytes(&file));
        sow_cuts(out, buffer_bytes(&seed));
        buffer_free(&file);
        free(beside);
    }
    buffer_free(&seed);
}

const struct target gguf_target = {"gguf", run_gguf, sow_gguf};
const struct target npz_target = {"npz", run_npz, sow_npz};
const struct target hdf5_target = {"hdf5", run_hdf5, sow_hdf5};
const struct target weight_keys_target = {"weight_keys", run_weight_keys, sow_weight_keys};
const struct target distributed_target = {"distributed", run_distributed, sow_distributed};
