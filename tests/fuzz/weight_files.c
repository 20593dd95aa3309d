/* Checkpoints of one file: safetensors and their index, PyTorch's files and pickles, and TensorFlow's oldest. */
#include "support/weight_files.h"
#include "format/tfbundle/single_file.h"
#include "format/tfbundle/sstable.h"
#include "format/zip/zip.h"
#include "fuzz/fuzz.h"
#include "fuzz/weight_questions.h"
#include "support/checkpoints.h"
#include "support/files.h"
#include "support/zips.h"

static const char *some_bytes(void)
{
    return "Any bytes will do for the elements, so long as there are a hundred or so of them for tensors to lie in.";
}

static void run_safetensors(struct bytes input)
{
    struct buffer file = {0};
    file_write("whole", input);
    question_weights(FORMAT_SAFETENSORS, "whole");
    safetensors_put_header(&file, input);
    buffer_puts(&file, some_bytes());
    file_write("shard", buffer_bytes(&file));
    question_weights(FORMAT_SAFETENSORS, "shard");
    question_weights(FORMAT_SHARD_INDEX, "whole");
    buffer_free(&file);
}

static void sow_safetensors(seed_list *out, const char *path, struct bytes content)
{
    static const char *const headers[] = {
        "{\"__metadata__\":{\"format\":\"pt\"},\"a\":{\"dtype\":\"BF16\",\"shape\":[2,3],\"data_offsets\":[0,12]}} ",
        "{\"a\":{\"dtype\":\"F4\",\"shape\":[6],\"data_offsets\":[1,4]},\"c\":{\"dtype\":\"C64\",\"shape\":[0]}}",
        "{\"b\":{\"dtype\":\"F8_E8M0\",\"shape\":[],\"data_offsets\":[4,5]}}",
        "{\"weight_map\":{\"a\":\"shard\",\"b\":\"gone\"},\"a\":{\"dtype\":\"I8\",\"shape\":[1]}}",
    };
    (void)path, (void)content;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        struct buffer file = {0};
        safetensors_put_header(&file, bytes_of(headers[i]));
        seed_add(out, bytes_of(headers[i]));
        seed_add(out, buffer_bytes(&file));
        buffer_free(&file);
    }
}

static void run_pytorch(struct bytes input)
{
    file_write("whole", input);
    question_weights(FORMAT_PYTORCH, "whole");
}

/* Also zipped again, with compression and in zip64. */
static void sow_pytorch(seed_list *out, const char *path, struct bytes content)
{
    struct source source;
    struct zip z = {0};
    struct zip_writer w = {.is_zip64 = true};
    struct error err;
    if (!bytes_ends(bytes_of(path), ".pt"))
        return;
    seed_add(out, content);
    source_open_memory(&source, content);
    zip_list(&z, &source, &err);
    VEC_EACH (i, &z.members) {
        struct buffer member = {0};
        INSIST(zip_read(&source, &z.members.at[i], SIZE_MAX, &member, &err));
        zip_writer_add(&w, (const char *)z.members.at[i].name.data, buffer_bytes(&member), ZIP_DEFLATED);
        buffer_free(&member);
    }
    zip_writer_finish(&w);
    seed_add(out, buffer_bytes(&w.out));
    buffer_free(&w.out);
    zip_free(&z);
}

/* In an archive of our own, so as to get past its checksum. */
static void run_pickle(struct bytes input)
{
    torch_file_write("wrapped", input, bytes_of(some_bytes()));
    question_weights(FORMAT_PYTORCH, "wrapped");
}

static void sow_pickle(seed_list *out, const char *path, struct bytes content)
{
    struct source source;
    struct zip z = {0};
    struct buffer pickle = {0};
    struct error err;
    source_open_memory(&source, content);
    /* What the fixtures lack: Python 2's forms, a TorchScript module and a cycle. */
    seed_add(out, bytes_of("ccollections\nOrderedDict\n]](U\1aI12345\nea\x85R."));
    seed_add(out, bytes_of("c__torch__.a\nM\n)\x81}(U\1a(cb\nC\nK\1oub."));
    seed_add(out, bytes_of("}q\1(U\1ah\1U\1b\x8f(K\1\x90u."));
    if (bytes_ends(bytes_of(path), ".pt"))
        zip_list(&z, &source, &err);
    VEC_EACH (i, &z.members)
        if (bytes_ends(z.members.at[i].name, ".pkl") && zip_read(&source, &z.members.at[i], SIZE_MAX, &pickle, &err))
            seed_add(out, buffer_bytes(&pickle));
    buffer_free(&pickle);
    zip_free(&z);
}

/* As a whole file, and as the entries of a table's one block. */
static void run_single_file(struct bytes input)
{
    struct index_writer w = {0};
    file_write("whole", input);
    question_weights(FORMAT_CHECKPOINT, "whole");
    buffer_add(&w.block, input);
    index_finish(&w);
    file_write("wrapped", buffer_bytes(&w.file));
    question_weights(FORMAT_CHECKPOINT, "wrapped");
    buffer_free(&w.file);
}

static void copy_entry(void *writer, struct bytes key, struct bytes value)
{
    index_add(writer, key, value);
}

static void sow_single_file(seed_list *out, const char *path, struct bytes content)
{
    struct source source;
    struct index_writer w = {0};
    (void)path;
    source_open_memory(&source, content);
    if (single_file_detect(&source) && sstable_read(&source, copy_entry, &w, &(struct error){0})) {
        seed_add(out, content);
        seed_add(out, buffer_bytes(&w.block));
        seed_add(out, bytes_at(content.data, content.len / 2));
    }
    buffer_free(&w.block);
}

const struct target safetensors_target = {"safetensors", run_safetensors, sow_safetensors};
const struct target pytorch_target = {"pytorch", run_pytorch, sow_pytorch};
const struct target pickle_target = {"pickle", run_pickle, sow_pickle};
const struct target single_file_target = {"single_file", run_single_file, sow_single_file};
