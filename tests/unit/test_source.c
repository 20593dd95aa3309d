#include "base/limits.h"
#include "format/tfrecord/record.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

#include <sys/stat.h>

static struct buffer noise(size_t len)
{
    struct buffer b = {0};
    random_append(&(struct random){1}, &b, len);
    return b;
}

/* Reads here and there, backwards too, and then to the end. Frees `stored`. */
static void assert_source_holds(struct buffer *stored, bool compressed, struct bytes expected)
{
    struct random r = {2};
    struct source source;
    file_write("file", buffer_bytes(stored));
    assert_true(source_open(&source, "file"));
    assert_int_equal(source_try_inflate(&source), compressed);
    for (int i = 0; i < 60; i++) {
        const size_t offset = random_below(&r, expected.len);
        const size_t len = random_below(&r, i % 2 ? 200000 : 100);
        const struct bytes wanted = bytes_at(expected.data + offset, MIN(len, expected.len - offset));
        assert_that(bytes_equal(source_read(&source, offset, len), wanted), "%zu bytes at %zu", len, offset);
    }
    assert_true(bytes_equal(source_read(&source, 0, expected.len + 1), expected));
    assert_string_equal(source.error.text, "");
    assert_int_equal(source.size, expected.len);
    source_close(&source);
    buffer_free(stored);
}

TEST(plain_gzip_and_zlib_files_read_alike_whether_closed_or_not)
{
    struct buffer content = noise(300000);
    struct buffer stored = noise(300000);
    assert_source_holds(&stored, false, buffer_bytes(&content));
    for (int variant = 0; variant < 4; variant++) {
        compress_append(&stored, buffer_bytes(&content), variant & 1 ? COMPRESS_ZLIB : COMPRESS_GZIP, variant & 2);
        assert_source_holds(&stored, true, buffer_bytes(&content));
    }
    buffer_free(&content);
}

TEST(gzip_members_are_joined_and_zeros_after_them_are_padding)
{
    struct buffer content = noise(50000);
    for (size_t padding = 0; padding <= 10000; padding += 10000) {
        struct buffer stored = {0};
        compress_append(&stored, bytes_at(content.at, 20000), COMPRESS_GZIP, true);
        compress_append(&stored, bytes_of(""), COMPRESS_GZIP, true);
        compress_append(&stored, bytes_from(buffer_bytes(&content), 20000), COMPRESS_GZIP, true);
        memset(buffer_extend(&stored, padding), 0, padding);
        assert_source_holds(&stored, true, buffer_bytes(&content));
    }
    buffer_free(&content);
}

TEST(a_length_that_looks_like_a_compressed_stream_is_plain)
{
    static const size_t lengths[] = {0x9C78, 0x088B1F};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct buffer payload = noise(lengths[i]);
        struct buffer file = {0};
        struct source source;
        record_write(&file, buffer_bytes(&payload));
        source_open_memory(&source, buffer_bytes(&file));
        assert_true(record_detect(&source));
        assert_null(source.inflater);
        buffer_free(&file);
        buffer_free(&payload);
    }
}

TEST(damaged_compressed_data_is_named_and_what_precedes_it_is_kept)
{
    struct buffer log = {0};
    struct buffer stored = {0};
    log_training(&log, 0, 100, 1);
    compress_append(&stored, buffer_bytes(&log), COMPRESS_GZIP, false);
    buffer_puts(&stored, "\xff\xff\xff\xff");
    struct loaded *const l = load_log(&stored);
    assert_int_equal(count_scalars(l, ".", "loss"), 100);
    assert_int_equal(first_file(l, ".")->damage.len, 1);
    assert_contains(first_file(l, ".")->damage.at[0].cause->text, "compressed data is damaged");
    load_end(l);
    buffer_free(&stored);
    buffer_free(&log);
}

TEST(inflation_stops_at_its_limit)
{
    enum { MEMBER_BYTES = 4 << 20 };
    char *const zeros = xcalloc(MEMBER_BYTES, 1);
    struct buffer member = {0};
    struct buffer bomb = {0};
    compress_append(&member, bytes_at(zeros, MEMBER_BYTES), COMPRESS_GZIP, true);
    for (uint64_t total = 0; total < 2 * LIMIT_INFLATED_BYTES; total += MEMBER_BYTES)
        buffer_add(&bomb, buffer_bytes(&member));
    struct source source;
    uint32_t crc;
    source_open_memory(&source, buffer_bytes(&bomb));
    assert_true(source_try_inflate(&source));
    assert_false(source_checksum(&source, (struct extent){0, 2 * LIMIT_INFLATED_BYTES}, &crc));
    assert_true(source_failed_to_inflate(&source));
    assert_contains(source.error.text, "past the limit");
    assert_true(source.window_offset >= LIMIT_INFLATED_BYTES);
    assert_true(source.capacity < MEMBER_BYTES);
    source_close(&source);
    buffer_free(&bomb);
    buffer_free(&member);
    free(zeros);
}

TEST(only_regular_files_open)
{
    assert_int_equal(mkfifo("fifo", 0666), 0);
    const char *const cases[][2] = {{"fifo", "not a regular file"}, {".", "not a regular file"}, {"gone", "No such"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct source source;
        assert_false(source_open(&source, cases[i][0]));
        assert_contains(source.error.text, cases[i][1]);
        source_close(&source);
    }
}
