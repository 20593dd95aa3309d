#include "base/limits.h"
#include "format/tfrecord/record.h"
#include "support/test.h"

#include <inttypes.h>

/* Reads the file and compares what happened, such as "one [19+7 bad record header] two end@45", with `expected`. */
static void assert_reads(struct bytes file, const char *expected)
{
    struct source source;
    source_open_memory(&source, file);
    struct record_reader reader = {.source = &source};
    struct buffer story = {0};
    for (enum record_result result = RECORD_OK; result != RECORD_END;) {
        struct record record;
        result = record_next(&reader, &record);
        if (result == RECORD_OK)
            buffer_printf(&story, "%.*s ", (int)record.payload.len, record.payload.data);
        else if (record.cause)
            buffer_printf(&story, "[%" PRIu64 "+%" PRIu64 " %s] ", record.place.offset, record.place.len, record.cause);
    }
    buffer_printf(&story, "end@%" PRIu64, reader.offset);
    assert_string_equal(buffer_text(&story), expected);
    buffer_free(&story);
}

/* Each takes 19 bytes. */
static struct buffer three_records(void)
{
    struct buffer file = {0};
    record_write(&file, bytes_of("one"));
    record_write(&file, bytes_of("two"));
    record_write(&file, bytes_of("six"));
    return file;
}

static void put_header(struct buffer *file, uint64_t len)
{
    buffer_add(file, bytes_at(&len, sizeof len));
    buffer_add(file, bytes_at(&(uint32_t){crc32c_masked(bytes_at(&len, sizeof len))}, sizeof(uint32_t)));
}

TEST(framing_is_that_of_tensorflow)
{
    static const char expected[] = "\x18\0\0\0\0\0\0\0\xa3\x7f\x4b\x22"
                                   "\x09\0\0\0\0\0\0\xf0\x3f\x1a\x0d"
                                   "brain.Event:2\x86\xbf\x57\x7a";
    struct buffer file = {0};
    record_write(&file, bytes_at(expected + RECORD_HEADER, 24));
    assert_true(bytes_equal(buffer_bytes(&file), bytes_at(expected, sizeof expected - 1)));
    buffer_truncate(&file, 0);
    record_write(&file, bytes_of(""));
    assert_reads(buffer_bytes(&file), " end@16");
    assert_reads(bytes_of(""), "end@0");
    buffer_free(&file);
}

TEST(an_unfinished_or_zero_filled_tail_is_not_damage)
{
    for (size_t cut = 38; cut < 57; cut++) {
        struct buffer file = three_records();
        buffer_truncate(&file, cut);
        assert_reads(buffer_bytes(&file), "one two end@38");
        memset(buffer_extend(&file, 100), 0, 100);
        assert_reads(buffer_bytes(&file), "one two end@38");
        buffer_free(&file);
    }
}

TEST(any_flipped_bit_costs_only_its_record)
{
    struct buffer file = three_records();
    for (size_t bit = 0; bit / 8 < 19; bit++) {
        file.at[19 + bit / 8] = (char)(file.at[19 + bit / 8] ^ 1 << bit % 8);
        assert_reads(buffer_bytes(&file), bit / 8 < RECORD_HEADER ? "one [19+19 bad record header] six end@57"
                                                                  : "one [19+19 bad payload checksum] six end@57");
        file.at[19 + bit / 8] = (char)(file.at[19 + bit / 8] ^ 1 << bit % 8);
    }
    file.at[38 + RECORD_HEADER] ^= 1;
    assert_reads(buffer_bytes(&file), "one two [38+19 bad payload checksum] end@38");
    buffer_free(&file);
}

TEST(a_claimed_length_is_held_to_the_limit_and_to_the_file)
{
    struct buffer file = {0};
    put_header(&file, LIMIT_RECORD_BYTES);
    assert_reads(buffer_bytes(&file), "end@0");
    record_write(&file, bytes_of("one"));
    assert_reads(buffer_bytes(&file), "[0+12 record cut short] one end@31");
    const uint64_t too_long[] = {LIMIT_RECORD_BYTES + 1, UINT64_MAX - RECORD_FOOTER, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(too_long); i++) {
        buffer_truncate(&file, 0);
        put_header(&file, too_long[i]);
        record_write(&file, bytes_of("one"));
        assert_reads(buffer_bytes(&file), "[0+12 record longer than the limit of 2 GiB] one end@31");
    }
    buffer_free(&file);
}

TEST(records_are_found_from_anywhere_and_read_by_offset)
{
    struct buffer file = three_records();
    struct source source;
    source_open_memory(&source, buffer_bytes(&file));
    for (uint64_t from = 0; from < file.len; from++) {
        struct record_reader reader = {.source = &source, .offset = from};
        assert_int_equal(record_seek(&reader, 38), from <= 19);
        assert_true(from > 19 || reader.offset == (from ? 19 : 0));
    }
    struct bytes payload;
    struct error err;
    assert_true(record_read_at(&source, 19, &payload, &err));
    assert_true(bytes_is(payload, "two"));
    assert_false(record_read_at(&source, 20, &payload, &err));
    assert_string_equal(err.text, "bad record header");
    buffer_free(&file);
}

static uint32_t (*real_extend)(uint32_t crc, struct bytes data);
static uint64_t work;

static uint32_t counting_extend(uint32_t crc, struct bytes data)
{
    work += data.len;
    return real_extend(crc, data);
}

/* Headers that each claim nearly all the rest of the file, with or without good records between them. Returns the
 * bytes checksummed, plus those that the caller was invited to look through. */
static uint64_t work_on_hostile_file(size_t size, bool good_between, uint64_t unread_above)
{
    struct buffer file = {0};
    size_t good = 0;
    for (; file.len + 100 < size; good += good_between) {
        put_header(&file, size - file.len - 50);
        if (good_between)
            record_write(&file, bytes_of("good"));
    }
    buffer_repeat(&file, "x", (int64_t)(size - file.len));
    struct source source;
    source_open_memory(&source, buffer_bytes(&file));
    struct record_reader reader = {.source = &source, .unread_above = unread_above};
    work = 0;
    real_extend = crc32c_extend;
    crc32c_extend = counting_extend;
    for (enum record_result result = RECORD_OK; result != RECORD_END; good -= result == RECORD_OK) {
        struct record record;
        result = record_next(&reader, &record);
        if (result == RECORD_UNREAD) {
            work += record.place.len;
            result = record_load(&reader, &record);
        }
    }
    crc32c_extend = real_extend;
    assert_int_equal(good, 0);
    buffer_free(&file);
    return work;
}

TEST(work_on_hostile_input_is_linear)
{
    for (int variant = 0; variant < 3; variant++) {
        const uint64_t small = work_on_hostile_file(256 << 10, variant > 0, variant == 2 ? 1000 : 0);
        const uint64_t fourfold = work_on_hostile_file(1 << 20, variant > 0, variant == 2 ? 1000 : 0);
        assert_that(fourfold <= 4 * small, "variant %d: %" PRIu64 " then %" PRIu64, variant, small, fourfold);
    }
}
