/* Reading checkpoints. Those under tests/data/values were written by TensorFlow, with make.py there. */
#include "format/tfbundle/bundle.h"
#include "format/tfbundle/snappy.h"
#include "format/tfbundle/tfbundle.h"
#include "io/crc32c.h"
#include "load/fetch/checkpoint.h"
#include "query/tensor/tensor_text.h"
#include "support/checkpoints.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <unistd.h>

#define SHARD "c.data-00000-of-00001"
#define LITERAL(text) bytes_at(text, sizeof(text) - 1)

static void copy_fixture(const char *name)
{
    struct buffer content = {0};
    char *const relative = xformat("tests/data/values/%s", name);
    file_read(project_file(relative), &content);
    file_write(strrchr(name, '/') + 1, buffer_bytes(&content));
    free(relative);
    buffer_free(&content);
}

static void open_sharded(struct weights *b)
{
    struct error err;
    copy_fixture("sharded/model.index");
    copy_fixture("sharded/model.data-00000-of-00002");
    copy_fixture("sharded/model.data-00001-of-00002");
    assert_true(checkpoint_open(b, "model.index", &err));
    assert_string_equal(err.text, "");
}

/* The tensor on as few lines as may be, or else what went wrong. Valid until the next call. */
static const char *outcome(const struct weights *b, const struct weights_entry *e, const char *slice, bool verify)
{
    static struct buffer text;
    struct error err;
    struct excerpt excerpt = {0};
    struct weights_reader *const t = weights_open(b, e, bytes_of(slice), &err);
    buffer_truncate(&text, 0);
    if (t && (!verify || weights_verify(t, NULL, &err)) && excerpt_read(&excerpt, &t->tensor, EXCERPT_USUAL, &err))
        excerpt_print(&text, &excerpt, 1000);
    else
        buffer_puts(&text, err.text);
    excerpt_free(&excerpt);
    weights_close(t);
    return buffer_text(&text);
}

static const char *printed(const struct weights *b, const char *key, const char *slice)
{
    const struct weights_entry *const e = weights_find(b, bytes_of(key));
    assert_non_null(e);
    return outcome(b, e, slice, true);
}

static bool open_written(struct weights *b, struct index_writer *w, struct error *err)
{
    file_write("c.index", buffer_bytes(&w->file));
    buffer_free(&w->file);
    return checkpoint_open(b, "c.index", err);
}

TEST(any_range_of_any_box_of_a_partitioned_variable)
{
    /* Element i of `columns`, of shape [2,5,3], is i. It is split after 3 of the 5. */
    static const size_t whole[] = {2, 5, 3};
    struct weights b = {0};
    struct random r = {1};
    struct error err;
    open_sharded(&b);
    for (int round = 0; round < 500; round++) {
        size_t start[3];
        size_t size[3];
        for (size_t i = 0; i < 3; i++) {
            start[i] = random_one_in(&r, 2) ? 0 : random_below(&r, whole[i]);
            size[i] = random_one_in(&r, 2) ? whole[i] - start[i] : 1 + random_below(&r, whole[i] - start[i]);
        }
        char *const slice =
            xformat("2 5 3 %zu,%zu:%zu,%zu:%zu,%zu", start[0], size[0], start[1], size[1], start[2], size[2]);
        struct weights_reader *const t = weights_open(&b, weights_find(&b, bytes_of("columns")), bytes_of(slice), &err);
        const size_t first = random_below(&r, size[0] * size[1] * size[2]);
        const size_t count = 1 + random_below(&r, size[0] * size[1] * size[2] - first);
        uint8_t got[30 * sizeof(float)];
        assert_true(weights_verify(t, NULL, &err));
        assert_true(tensor_read(&t->tensor, first, count, got, &err));
        for (size_t i = first; i < first + count; i++) {
            const size_t want = (start[0] + i / size[2] / size[1]) * 15 + (start[1] + i / size[2] % size[1]) * 3 +
                                start[2] + i % size[2];
            assert_that(load_f32(got + (i - first) * sizeof(float)) == (float)want, "element %zu of %s", i, slice);
        }
        weights_close(t);
        free(slice);
    }
    weights_free(&b);
}

TEST(partitions_are_listed_as_one_variable)
{
    struct weights b = {0};
    open_sharded(&b);
    assert_int_equal(b.entries.len, 4);
    assert_int_equal(weights_find(&b, bytes_of("rows"))->bytes, 1600);
    assert_string_equal(printed(&b, "step", ""), "7");
    assert_string_equal(printed(&b, "words", ""), "[b'a' b'bb' b'ccc']");
    assert_string_equal(printed(&b, "words", "3 1,2"), "[b'bb' b'ccc']");
    assert_string_equal(printed(&b, "rows", "200 2 133,2:-"), "[[266 267]\n [268 269]]");
    assert_contains(printed(&b, "rows", "200 2 199,2:-"), "a part of it that its shape does not have");
    assert_contains(printed(&b, "rows", "100 2 0,2:-"), "a part of it that its shape does not have");
    weights_free(&b);
}

TEST(damage_to_a_shard_costs_only_the_tensors_in_it)
{
    struct weights b = {0};
    open_sharded(&b);
    file_overwrite("model.data-00000-of-00002", 600, bytes_of("X"));
    file_overwrite("model.data-00000-of-00002", 1616, bytes_of("X"));
    assert_string_equal(printed(&b, "rows", ""), "model.data-00000-of-00002: offset 536: rows fails its checksum");
    assert_string_equal(printed(&b, "rows", "200 2 0,1:-"), "[[0 1]]");
    assert_contains(printed(&b, "words", ""), "words fails its checksum");
    assert_string_equal(printed(&b, "step", ""), "7");
    assert_int_equal(truncate("model.data-00001-of-00002", 125), 0);
    assert_contains(printed(&b, "step", ""), "step is cut short");
    file_write("model.data-00001-of-00002", bytes_of("version https://git-lfs.github.com/spec/v1\n"));
    assert_contains(printed(&b, "step", ""), "Git LFS pointer");
    remove_tree("model.data-00001-of-00002");
    assert_string_equal(printed(&b, "step", ""), "model.data-00001-of-00002: No such file or directory");
    weights_free(&b);
}

TEST(a_terabyte_is_read_only_where_it_is_asked_for)
{
    const uint64_t count = UINT64_C(1) << 38;
    const int32_t last = 42;
    struct index_writer w = {0};
    struct weights b = {0};
    struct error err;
    file_write(SHARD, bytes_of(""));
    file_overwrite(SHARD, (count - 1) * 4, bytes_at(&last, 4));
    index_add_header(&w);
    index_add_vector(&w, "huge", (struct written_vector){DTYPE_INT32, count, {0, count * 4}});
    index_add_vector(&w, "small",
                     (struct written_vector){DTYPE_INT32, 1, {(count - 1) * 4, 4}, crc32c_masked(bytes_at(&last, 4))});
    index_add_vector(&w, "strings", (struct written_vector){DTYPE_STRING, count, {0, count * 4}});
    index_add_vector(&w, "wrong", (struct written_vector){DTYPE_INT32, count, {0, 4}});
    index_finish(&w);
    assert_true(open_written(&b, &w, &err));
    assert_string_equal(outcome(&b, &b.entries.at[0], "", false), "[ 0  0  0 ...  0  0 42]");
    assert_string_equal(printed(&b, "small", ""), "[42]");
    assert_contains(printed(&b, "strings", ""), "limit of 1 GiB");
    assert_string_equal(printed(&b, "wrong", ""), "c: wrong: its bytes do not fit its shape");
    weights_free(&b);
}

TEST(a_damaged_block_of_the_index_costs_only_its_own_entries)
{
    struct index_writer w = {0};
    struct weights b = {0};
    struct error err;
    index_add_header(&w);
    index_add_vector(&w, "a", (struct written_vector){DTYPE_INT32});
    index_end_block(&w);
    const size_t second = w.file.len;
    index_add_vector(&w, "b", (struct written_vector){DTYPE_INT32});
    index_end_block(&w);
    index_add_vector(&w, "c", (struct written_vector){DTYPE_INT32});
    index_finish(&w);
    w.file.at[second + 3] ^= 1;
    assert_true(open_written(&b, &w, &err));
    char *const expected = xformat("c.index: offset %zu: a block of the index fails its checksum", second);
    assert_string_equal(err.text, expected);
    assert_int_equal(b.entries.len, 2);
    assert_string_equal(b.entries.at[1].key.data, "c");
    free(expected);
    weights_free(&b);
}

TEST(a_single_file_whose_tensor_has_no_type)
{
    struct index_writer w = {0};
    struct weights b = {0};
    struct error err;
    index_add(&w, bytes_of(""), LITERAL("\x0a\x05\x0a\x03\x0a\x01w"));
    index_finish(&w);
    file_write("model.ckpt", buffer_bytes(&w.file));
    char *const found = checkpoint_locate(".", &err);
    assert_string_equal(found, "model.ckpt");
    assert_true(open_written(&b, &w, &err));
    assert_string_equal(weights_find(&b, bytes_of("w"))->fault, "values of this type cannot be shown");
    free(found);
    weights_free(&b);
}

TEST(snappy)
{
    struct buffer out = {0};
    /* A literal, an overlapping copy, a copy with a two-byte distance, and a literal whose length follows its tag. */
    assert_true(snappy_expand(LITERAL("\x0d\x04xy\x09\x02\x0a\x07\x00\xf0\x01!?"), 13, &out));
    assert_string_equal(buffer_text(&out), "xyxyxyxyyxy!?");
    assert_false(snappy_expand(LITERAL("\x02\x04xy"), 1, &out));
    assert_false(snappy_expand(LITERAL("\x03\x04xy"), 99, &out));
    assert_false(snappy_expand(LITERAL("\x01\x04xy"), 99, &out));
    assert_false(snappy_expand(LITERAL("\x08\x04xy\x09\x03"), 99, &out));
    assert_false(snappy_expand(LITERAL("\x08\x04xy\x09"), 99, &out));
    buffer_free(&out);
}

TEST(a_compressed_block_is_read)
{
    struct index_writer w = {0};
    struct weights b = {0};
    struct error err;
    /* One literal of 19 bytes: the header, an entry, and the eight bytes that the writer ends a block with. */
    buffer_add(&w.block, LITERAL("\x13\x48\x00\x00\x02\x08\x01\x00\x01\x02w\x08\x01"));
    const struct extent block = {0, w.block.len + 8};
    index_finish(&w);
    w.file.at[block.len] = 1;
    index_reseal(&w.file, block);
    assert_true(open_written(&b, &w, &err));
    assert_string_equal(err.text, "");
    assert_int_equal(weights_find(&b, bytes_of("w"))->dtype, DTYPE_FLOAT32);
    weights_free(&b);
}

/* With the checksum made right again, so that the changes get past it. */
TEST(a_changed_index_gives_each_tensor_or_a_reason)
{
    struct weights b = {0};
    struct buffer original = {0};
    struct buffer changed = {0};
    struct random r = {2};
    size_t read = 0;
    size_t refused = 0;
    open_sharded(&b);
    file_read("model.index", &original);
    const struct extent block = {0, original.len - 86}; /* two small blocks and the footer follow the one of data */
    for (int round = 0; round < 2000; round++) {
        struct source source;
        struct error err;
        weights_free(&b);
        buffer_truncate(&changed, 0);
        buffer_add(&changed, buffer_bytes(&original));
        changed.at[random_below(&r, changed.len)] = (char)random_bits(&r);
        index_reseal(&changed, block);
        source_open_memory(&source, buffer_bytes(&changed));
        b = (struct weights){.format = &tfbundle_format, .prefix = "model"};
        if (!bundle_read_index(&b, &source, &err))
            assert_true(err.text[0]);
        VEC_EACH (i, &b.entries) {
            const char *const text = outcome(&b, &b.entries.at[i], "", true);
            *(bytes_starts(bytes_of(text), "model") ? &refused : &read) += 1;
        }
    }
    assert_true(read > 1000 && refused > 1000);
    weights_free(&b);
    buffer_free(&original);
    buffer_free(&changed);
}

TEST(objects_are_found_by_key_path_or_name)
{
    struct weights b = {0};
    struct error err;
    assert_true(checkpoint_open(&b, project_file("tests/data/values/objects/ckpt-1.index"), &err));
    const struct weights_entry *const kernel = weights_find(&b, bytes_of("model/kernel/.ATTRIBUTES/VARIABLE_VALUE"));
    assert_non_null(kernel);
    static const char *const names[] = {"model/kernel", "dense/kernel", "dense/kernel:0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_ptr_equal(weights_next_named(&b, bytes_of(names[i]), NULL), kernel);
        assert_null(weights_next_named(&b, bytes_of(names[i]), kernel));
    }
    const struct weights_entry *const first = weights_next_named(&b, bytes_of("twin"), NULL);
    assert_string_equal(outcome(&b, first, "", true), "1");
    assert_string_equal(outcome(&b, weights_next_named(&b, bytes_of("twin"), first), "", true), "2");
    assert_null(weights_next_named(&b, bytes_of(""), NULL));
    weights_free(&b);
}

static void write_empty_index(const char *path)
{
    struct index_writer w = {0};
    index_add_header(&w);
    index_finish(&w);
    file_write(path, buffer_bytes(&w.file));
    buffer_free(&w.file);
}

static void assert_state_leads_to(struct bytes state, const char *expected, const char *complaint)
{
    struct error note;
    file_write("run/checkpoint", state);
    char *const found = checkpoint_locate("run", &note);
    assert_string_equal(found, expected);
    assert_contains(note.text, complaint);
    assert_int_equal(!note.text[0], !complaint[0]);
    free(found);
}

TEST(the_checkpoint_file_as_people_leave_it)
{
    static const char *const states[] = {
        "model_checkpoint_path: \"m-9\"\nall_model_checkpoint_paths: \"m-10\"\nlast_preserved_timestamp: 1.5\n",
        "\xEF\xBB\xBF# best\r\nmodel_checkpoint_path : 'm-9'\r\n",
        "model_checkpoint_path: \"/gone/for/good/m-9\"",
        "model_checkpoint_path: \"out/run/m-9\"",
        "model_checkpoint_path: \"gs://bucket/run/m-9\"",
        "model_checkpoint_path: \"C:\\\\runs\\\\m-9\"",
        "model_checkpoint_path: \"m-9.index\"",
        "all_model_checkpoint_paths: \"m-10\" all_model_checkpoint_paths: \"m-9\"",
    };
    write_empty_index("run/m-9.index");
    write_empty_index("run/m-10.index");
    for (size_t i = 0; i < COUNT_OF(states); i++)
        assert_state_leads_to(bytes_of(states[i]), "run/m-9.index", "");
    assert_state_leads_to(bytes_of("model_checkpoint_path: \"m-11\""), "run/m-10.index", "m-11, which is not there");
    assert_state_leads_to(bytes_of("model_checkpoint_path: m-9"), "run/m-10.index", "run/checkpoint: line 1");
    assert_state_leads_to(bytes_of(""), "run/m-10.index", "it names no checkpoint");
}

TEST(a_copy_beside_the_checkpoint_file_goes_before_its_absolute_path)
{
    char *const here = get_current_dir_name();
    char *const written = xformat("model_checkpoint_path: \"%s/original/m\"", here);
    char *const original = xformat("%s/original/m.index", here);
    write_empty_index(original);
    assert_state_leads_to(bytes_of(written), original, "");
    write_empty_index("run/m.index");
    assert_state_leads_to(bytes_of(written), "run/m.index", "");
    free(here);
    free(written);
    free(original);
}
