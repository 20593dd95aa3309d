#include "base/limits.h"
#include "format/formats.h"
#include "load/fetch/checkpoint.h"
#include "support/files.h"
#include "support/test.h"
#include "support/weight_files.h"
#include "support/zips.h"

#define LITERAL(text) bytes_at(text, sizeof(text) - 1)

static const float ramp[] = {0, 1, 2, 3, 4, 5};

static void describe_entry(struct buffer *out, const struct weights *w, const struct weights_entry *e)
{
    struct error err;
    struct weights_reader *const r = weights_open(w, e, bytes_of(""), &err);
    buffer_printf(out, "%s %s", e->key.data, e->dtype ? dtype_name(e->dtype) : "?");
    shape_format(out, e->shape, "?");
    for (uint64_t i = 0; r && i < r->tensor.count; i++) {
        if (e->dtype == DTYPE_STRING)
            buffer_printf(out, " %.*s", (int)tensor_string(&r->tensor, i).len, tensor_string(&r->tensor, i).data);
        else
            buffer_printf(out, " %g", number_real(tensor_number(&r->tensor, i)));
    }
    if (!r || !weights_verify(r, NULL, &err))
        buffer_printf(out, " (%s)", err.text);
    buffer_puts(out, "; ");
    weights_close(r);
}

/* Every tensor with its elements, and then any error. Valid until the next call. */
static const char *describe(const char *path)
{
    static struct buffer out;
    struct weights w = {0};
    struct error err;
    const bool usable = checkpoint_open(&w, path, &err);
    buffer_truncate(&out, 0);
    for (size_t i = 0; usable && i < w.entries.len; i++)
        describe_entry(&out, &w, &w.entries.at[i]);
    buffer_puts(&out, err.text);
    weights_free(&w);
    return buffer_text(&out);
}

static void write_safetensors(const char *path, const char *header, struct bytes data)
{
    struct buffer file = {0};
    safetensors_put_header(&file, bytes_of(header));
    buffer_add(&file, data);
    file_write(path, buffer_bytes(&file));
    buffer_free(&file);
}

static const char *describe_vector(const char *type, int count, struct bytes data)
{
    char *const header =
        xformat("{\"a\":{\"dtype\":\"%s\",\"shape\":[%d],\"data_offsets\":[0,%zu]}}", type, count, data.len);
    write_safetensors("f", header, data);
    free(header);
    return describe("f");
}

static const char *describe_pickle(struct bytes pickle)
{
    torch_file_write("f.pt", pickle, bytes_at(ramp, sizeof ramp));
    return describe("f.pt");
}

TEST(safetensors_types)
{
    assert_string_equal(describe_vector("BF16", 2, LITERAL("\x80\x3f\x00\xc0")), "a bfloat16[2] 1 -2; ");
    assert_string_equal(describe_vector("F8_E4M3", 2, LITERAL("\x7e\x7f")), "a float8_e4m3fn[2] 448 nan; ");
    assert_string_equal(describe_vector("F8_E5M2", 2, LITERAL("\x3c\x7c")), "a float8_e5m2[2] 1 inf; ");
    assert_string_equal(describe_vector("F8_E8M0", 3, LITERAL("\x7f\x82\xff")), "a float8_e8m0fnu[3] 1 8 nan; ");
    assert_string_equal(describe_vector("F4", 4, LITERAL("\x21\xf7")), "a float4_e2m1fn[4] 0.5 1 6 -6; ");
    assert_string_equal(describe_vector("U16", 1, LITERAL("\xff\xff")), "a uint16[1] 65535; ");
    assert_contains(describe_vector("F6_E2M3", 4, LITERAL("abc")), "float6_e2m3fn[4] (f: a: values of this type");
    assert_contains(describe_vector("NEW", 1, LITERAL("a")), "a ?[1] (f: a: values of this type");
    assert_contains(describe_vector("F32", 1, LITERAL("abcde")), "its bytes do not fit its shape");
    assert_contains(describe_vector("F32", -1, LITERAL("abcd")), "its shape is unknown");
}

/* A header of 376 bytes starts the file with 78 01, as zlib does. */
TEST(a_header_of_any_length_is_recognised)
{
    for (int len = 2; len < 8200; len += len < 8 ? 1 : 8) {
        struct buffer file = {0};
        struct source source;
        char *const header = xformat("%-*s", len, "{}");
        safetensors_put_header(&file, bytes_of(header));
        source_open_memory(&source, buffer_bytes(&file));
        assert_that(format_detect(&source).format == &formats[FORMAT_SAFETENSORS], "%d bytes", len);
        source_close(&source);
        buffer_free(&file);
        free(header);
    }
}

TEST(shards)
{
    write_safetensors("d/1",
                      "{\"a\":{\"dtype\":\"I8\",\"shape\":[],\"data_offsets\":[0,1]},"
                      "\"b\":{\"dtype\":\"I8\",\"shape\":[],\"data_offsets\":[0,1]}}",
                      LITERAL("\1"));
    torch_file_write("d/2", LITERAL("}\x8c\1bK\2s."), bytes_of(""));
    file_write("d/i", bytes_of("{\"weight_map\": {\"a\": \"1\", \"b\": \"2\"}}\n"));
    assert_string_equal(describe("d/i"), "a int8[] 1; b int64[] 2; ");
    file_write("d/i", bytes_of("{\"weight_map\": {\"a\": \"1\", \"c\": \"1\"}}"));
    assert_contains(describe("d/i"), "d/i: it gives c to 1, which does not hold it");
    file_write("d/i", bytes_of("{\"weight_map\": {\"a\": \"3\", \"b\": \"2\", \"c\": \"4\"}}"));
    assert_string_equal(describe("d/i"),
                        "b int64[] 2; d/3: No such file or directory; 2 of the 3 shards cannot be read in full");
    file_write("d/3", bytes_of("version https://git-lfs.github.com/spec/v1\n"));
    assert_contains(describe("d/i"), "d/3: a Git LFS pointer");
    file_write("d/i", bytes_of("{\"weight_map\": {\"a\": \"../d/1\"}}"));
    assert_string_equal(describe("d/i"), "d/i: it names the shard '../d/1', which is not in its directory");
}

TEST(what_pytorch_wrote)
{
    static const char *const names[] = {"training.pt", "protocol5.pt", "before-1.6.pt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *const path = xformat("tests/data/weights/%s", names[i]);
        assert_string_equal(
            describe(project_file(path)),
            "best float64[] inf; betas float64[2] 0.9 0.99; epoch int64[] 3; mean uint8[2,2] 1 200 3 4; "
            "model/head.bias float32[3] 0.5 0.5 0.5; model/head.weight float32[3,2] 0 0.25 0.5 0.75 1 1.25; "
            "model/norm.bias float32[2] 0 0; model/norm.num_batches_tracked int64[] 0; "
            "model/norm.running_mean float32[2] 0 0; model/norm.running_var float32[2] 1 1; "
            "model/norm.weight float32[2] 1 1; note string[] first; "
            "views/0 int16[4,3] 0 4 8 1 5 9 2 6 10 3 7 11; views/1 int16[2,2] 4 6 8 10; ");
        free(path);
    }
    const char *const unusual = describe(project_file("tests/data/weights/unusual.pt"));
    assert_contains(unusual, "float4 float4_e2m1fn[4] 0.5 1 6 -6; float8 float8_e4m3fn[2] 0.5 448; meta float32[2] (");
    assert_contains(unusual, "quantized qint8[2] 4 -2; quantized/scale float64[] 0.25; quantized/zero_point int64[] 2; "
                             "sparse/indices int64[2,2] 0 1 0 1; sparse/values float32[2] 1 1; ");
}

static const char *describe_view(struct written_view view)
{
    struct buffer pickle = {0};
    pickle_put_view(&pickle, view);
    buffer_putc(&pickle, '.');
    const char *const text = describe_pickle(buffer_bytes(&pickle));
    buffer_free(&pickle);
    return text;
}

TEST(views_stay_within_their_storage)
{
    assert_string_equal(describe_view((struct written_view){"0", 6, 4, {2, 2}, {0, 1}}),
                        "tensor float32[2,2] 4 5 4 5; ");
    assert_string_equal(describe_view((struct written_view){"0", 6, 99, {0, 2}, {2, 1}}), "tensor float32[0,2]; ");
    assert_contains(describe_view((struct written_view){"0", 99, 1, {2, 3}, {3, 1}}), "do not fit its shape");
    assert_contains(describe_view((struct written_view){"0", 6, 5, {2, 1}, {-1, 1}}), "impossibly large");
    assert_contains(describe_view((struct written_view){"0", 6, 0, {5, 1}, {INT64_C(1) << 62, 1}}), "impossibly large");
    assert_contains(describe_view((struct written_view){"0", 6, 0, {1 << 20, 1 << 20}}), "repeats its elements past");
    assert_contains(describe_view((struct written_view){"1", 6, 0, {1, 1}}), "its storage is not in the file");
}

/* Larger than what is gathered at a time, along either axis. */
TEST(a_large_transposed_view)
{
    enum { COUNT = 9000000 };
    static const int64_t rows[] = {2, 3000};
    float *const storage = xcalloc(COUNT, sizeof *storage);
    for (size_t i = 0; i < COUNT; i++)
        storage[i] = (float)i;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const uint64_t columns = COUNT / (uint64_t)rows[i];
        struct buffer pickle = {0};
        struct weights w = {0};
        struct error err;
        pickle_put_view(&pickle, (struct written_view){"0", COUNT, 0, {rows[i], (int64_t)columns}, {1, rows[i]}});
        buffer_putc(&pickle, '.');
        torch_file_write("f.pt", buffer_bytes(&pickle), bytes_at(storage, COUNT * sizeof *storage));
        assert_true(checkpoint_open(&w, "f.pt", &err));
        struct weights_reader *const r = weights_open(&w, w.entries.at, bytes_of(""), &err);
        for (uint64_t at = 0; at < COUNT; at += 997)
            assert_int_equal(number_real(tensor_number(&r->tensor, at)),
                             at % columns * (uint64_t)rows[i] + at / columns);
        weights_close(r);
        weights_free(&w);
        buffer_free(&pickle);
    }
    free(storage);
}

TEST(storages_are_checked_whether_or_not_they_are_compressed)
{
    for (int is_deflated = 0; is_deflated < 2; is_deflated++) {
        struct buffer pickle = {0};
        struct zip_writer w = {.is_zip64 = true};
        pickle_put_view(&pickle, (struct written_view){"0", 6, 1, {1, 2}, {2, 1}});
        buffer_putc(&pickle, '.');
        zip_writer_add(&w, "m/data/0", bytes_at(ramp, sizeof ramp), is_deflated ? ZIP_DEFLATED : ZIP_STORED);
        const size_t end = w.out.len;
        zip_writer_add(&w, "m/data.pkl", buffer_bytes(&pickle), ZIP_DEFLATED);
        zip_writer_finish(&w);
        file_write("f", buffer_bytes(&w.out));
        assert_string_equal(describe("f"), "tensor float32[1,2] 1 2; ");
        file_overwrite("f", end - 4, bytes_of("x"));
        assert_contains(describe("f"), is_deflated ? "(f: tensor: m/data/0 " : "tensor fails its checksum");
        buffer_free(&w.out);
        buffer_free(&pickle);
    }
}

TEST(an_unknown_call_is_passed_over)
{
    assert_string_equal(describe_pickle(LITERAL("\x80\2}(U\1acsome\nfunction\nU\4text\x85RU\1bJ\xfe\xff\xff\xffu.")),
                        "b int64[] -2; ");
    /* A subclass of dict keeps its items, and Python 2's OrderedDict has them as an argument. */
    assert_string_equal(describe_pickle(LITERAL("csome\nDict\n)\x81U\1aK\1s.")), "a int64[] 1; ");
    assert_string_equal(describe_pickle(LITERAL("ccollections\nOrderedDict\n]](U\1aI12345\nea\x85R.")),
                        "a int64[] 12345; ");
}

TEST(cycles_and_repeated_keys)
{
    assert_string_equal(describe_pickle(LITERAL("}q\0(U\1ah\0U\1bK\1u.")), "b int64[] 1; ");
    assert_string_equal(describe_pickle(LITERAL("}(U\0011K\2K\1K\2u.")),
                        "1 int64[] 2; f.pt: several values have the key 1, and only one is shown");
}

static const char *describe_repeated(const char *start, const char *repeated, int64_t times, const char *end)
{
    struct buffer pickle = {0};
    buffer_puts(&pickle, start);
    buffer_repeat(&pickle, repeated, times);
    buffer_puts(&pickle, end);
    const char *const text = describe_pickle(buffer_bytes(&pickle));
    buffer_free(&pickle);
    return text;
}

TEST(pickles_have_limits)
{
    assert_contains(describe_repeated("N", "2", LIMIT_PICKLE_STACK, "."), "1,048,576 items on its stack");
    assert_contains(describe_repeated("", "(", LIMIT_PICKLE_STACK + 1, "."), "1,048,576 items on its stack");
    assert_contains(describe_repeated("]", "2a", LIMIT_PICKLE_OBJECTS, "."), "8,388,608 objects");
    assert_contains(describe_repeated("N", "\x85", 100000, "."), "100 levels of nesting");
    assert_contains(describe_repeated("N", "2\x86", 60, "."), "131,072 repeated values");
    assert_contains(describe_repeated("}(U\1aN", "2\x86", 60, "U\1bK\1u."), "b int64[] 1; ");
    assert_string_equal(describe_pickle(LITERAL("\x8e\0\0\0\0\1\0\0\0")),
                        "f.pt: its pickle is past the limit of 100 MiB, at byte 0");
    assert_string_equal(describe_pickle(LITERAL("Nh\1.")), "f.pt: its pickle is malformed, at byte 1");
    assert_string_equal(describe_pickle(LITERAL("\x80\6N.")),
                        "f.pt: its pickle has a protocol later than 5, at byte 0");
}

static void expect_cut_short(const char *whole, const char *path)
{
    struct buffer file = {0};
    file_read(whole, &file);
    /* A zip64 archive can do without its last 22 bytes. */
    file.len -= bytes_starts(buffer_bytes(&file), "PK") ? 22 : 0;
    for (size_t len = 0; len < file.len; len += len < 50 || len + 50 > file.len ? 1 : 23) {
        file_write(path, bytes_at(file.at, len));
        assert_that(strstr(describe(path), "cut short"), "%s at %zu: %s", whole, len, describe(path));
    }
    buffer_free(&file);
}

TEST(a_file_that_is_cut_anywhere_is_named_as_that)
{
    describe_vector("F32", 6, bytes_at(ramp, sizeof ramp));
    expect_cut_short("f", "cut.safetensors");
    expect_cut_short(project_file("tests/data/weights/training.pt"), "cut.pt");
    expect_cut_short(project_file("tests/data/weights/before-1.6.pt"), "cut.pt");
}

TEST(the_tar_format_is_named)
{
    char header[512] = "sys_info";
    memcpy(header + 257, "ustar", sizeof "ustar");
    file_write("old", bytes_at(header, sizeof header));
    assert_contains(describe("old"), "old: a PyTorch file in the tar format");
}

TEST(tensorflow_single_files)
{
    const char *const path = project_file("tests/data/weights/single-file/model.ckpt-7-00001-of-00002");
    assert_string_equal(describe(path), "columns float32[3,4] 0 1 2 3 4 5 6 7 8 9 10 11; "
                                        "dense/kernel float32[3,4] 0 0.25 0.5 0.75 1 1.25 1.5 1.75 2 2.25 2.5 2.75; "
                                        "step int64[] -7; words string[2] a bb; ");
    struct buffer file = {0};
    file_read(path, &file);
    file_write("m-00001-of-00002", buffer_bytes(&file));
    assert_string_equal(describe("m-00001-of-00002"),
                        "step int64[] -7; words string[2] a bb; m-00000-of-00002: No such file or directory");
    *(char *)memmem(file.at, file.len, "bb", 2) = 'c';
    file_write("m", buffer_bytes(&file));
    assert_string_equal(describe("m"), "m: offset 0: a block fails its checksum");
    buffer_free(&file);
}
