#include "format/example/serialized.h"
#include "format/tfrecord/record.h"
#include "load/fetch/preview.h"
#include "support/events.h"
#include "support/examples.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#define LITERAL(text) bytes_at(text, sizeof(text) - 1)

enum { AMPLE = 1 << 20 };

/* Takes the example's buffer, and compares its features as "name type values; ...". */
static void assert_features(struct buffer *example, const char *expected)
{
    feature_set features = {0};
    struct buffer text = {0};
    assert_true(example_parse(buffer_bytes(example), &features));
    example_sort(&features);
    VEC_EACH (i, &features) {
        const struct feature *const f = &features.at[i];
        buffer_printf(&text, "%s%.*s ", i ? "; " : "", (int)f->name.len, f->name.data);
        preview_type(&text, f->type, f->is_sequence);
        buffer_printf(&text, " %d:", (int)f->length);
        assert_true(preview_feature(&text, *f, (struct preview){AMPLE, true}));
    }
    assert_string_equal(buffer_text(&text), expected);
    VEC_FREE(&features);
    buffer_free(&text);
    buffer_free(example);
}

static enum serialized_kind kind_of(struct bytes bytes)
{
    struct serialized message = {0};
    const enum serialized_kind kind = serialized_parse(&message, bytes);
    serialized_free(&message);
    return kind;
}

TEST(numbers_may_be_packed_or_not_or_both)
{
    struct buffer example = {0};
    example_add(&example, "i", LITERAL("\x1a\x0b\x08\x01\x0a\x00\x0a\x03\x02\xac\x02\x08\x04"));
    example_add(&example, "f", LITERAL("\x12\x0b\x0d\x00\x00\x80\x3f\x0a\x04\x00\x00\x20\xc0"));
    assert_features(&example, "f float 2:1, -2.5; i int64 4:1, 2, 300, 4");
}

TEST(a_list_adds_to_its_own_type_and_replaces_another)
{
    struct buffer example = {0};
    example_add(&example, "a", LITERAL("\x0a\x03\x0a\x01x\x1a\x02\x08\x01\x1a\x00\x1a\x02\x08\x02"));
    assert_features(&example, "a int64 2:1, 2");
}

TEST(the_last_of_a_name_counts_and_names_sort_naturally)
{
    struct buffer example = {0};
    example_add_int(&example, "f10", 1);
    example_add_int(&example, "", 1);
    example_add_int(&example, "f2", INT64_MIN);
    example_add_bytes(&example, "f10", bytes_of("later"));
    example_add_int(&example, "", 2);
    assert_features(&example, " int64 1:2; f2 int64 1:-9223372036854775808; f10 bytes 1:\"later\"");
}

TEST(a_key_may_follow_its_value_and_an_empty_value_may_be_left_out)
{
    struct buffer example = {0};
    buffer_add(&example, LITERAL("\x0a\x10\x0a\x09\x12\x04\x1a\x02\x08\x05\x0a\x01k\x0a\x03\x0a\x01z"));
    assert_features(&example, "k int64 1:5; z - 0:");
}

TEST(a_sequence_example_needs_no_context)
{
    struct buffer example = {0};
    buffer_add(&example, LITERAL("\x12\x0f\x0a\x0d\x0a\x01s\x12\x08\x0a\x00\x0a\x04\x1a\x02\x08\x07"));
    assert_features(&example, "s int64 sequence 2:[] [7]");
}

TEST(malformed_lists_are_refused)
{
    const struct bytes features[] = {LITERAL("\x12\x05\x0a\x03xyz"), LITERAL("\x1a\x03\x0a\x01\x80"),
                                     LITERAL("\x0a\x02\x08\x01"), LITERAL("\x12\x02\x08\x01"), LITERAL("\x22\x00")};
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        struct buffer example = {0};
        example_add(&example, "a", features[i]);
        assert_that(kind_of(buffer_bytes(&example)) == SERIALIZED_UNKNOWN, "case %zu", i);
        buffer_free(&example);
    }
}

TEST(messages_are_told_apart)
{
    struct buffer log = {0};
    struct buffer example = {0};
    struct buffer list = {0};
    struct event event;
    log_scalar(&log, ENCODING_CONTENT, "loss", 0, 1);
    const struct bytes payload = bytes_at(log.at + RECORD_HEADER, log.len - RECORD_OVERHEAD);
    assert_true(event_parse(payload, &event));
    example_add_int(&example, "label", 1);
    wire_put_bytes(&list, 1, buffer_bytes(&example));

    assert_int_equal(kind_of(payload), SERIALIZED_EVENT);
    assert_int_equal(kind_of(event.body), SERIALIZED_SUMMARY);
    assert_int_equal(kind_of(buffer_bytes(&example)), SERIALIZED_EXAMPLE);
    assert_int_equal(kind_of(buffer_bytes(&list)), SERIALIZED_UNKNOWN);
    assert_int_equal(kind_of(LITERAL("\x0a\x0a\x0a\x01x\x12\x05"
                                     "Const")),
                     SERIALIZED_UNKNOWN);
    assert_int_equal(kind_of(LITERAL("\x08\x01\x12\x00\x22\x04\x00\x00\x80\x3f")), SERIALIZED_UNKNOWN);
    assert_int_equal(kind_of(bytes_of("hi")), SERIALIZED_UNKNOWN);
    buffer_free(&log);
    buffer_free(&example);
    buffer_free(&list);
}

static void assert_preview(struct bytes bytes, size_t room, const char *expected)
{
    struct buffer text = {0};
    preview_bytes(&text, bytes, room);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

TEST(bytes_are_described)
{
    assert_preview(bytes_of(""), 40, "\"\"");
    assert_preview(bytes_of("12345678901é and on"), 12, "\"12345678901é…\" (20 B)");
    assert_preview(LITERAL("a\0'\\"), 40, "b'a\\x00\\'\\\\'");
    assert_preview(LITERAL("text at first, then \xff"), 12, "b'text a…' (21 B)");
    assert_preview(LITERAL("GIF89a\x02\x00\x03\x00"), 40, "<GIF 2×3, 10 B>");
}

static uint64_t take_all(struct value_list values)
{
    uint64_t count = 0;
    for (; values.left; count++)
        values.type == FEATURE_BYTES ? (void)value_take_bytes(&values) : (void)value_take_number(&values);
    assert_int_equal(values.packed.len, 0);
    return count;
}

TEST(whatever_parses_after_a_change_has_the_values_that_it_counts)
{
    struct buffer file = {0};
    feature_set features = {0};
    struct random random = {1};
    size_t parsed = 0;
    file_read(project_file("tests/data/records/examples/examples.tfrecord"), &file);
    const size_t len = load_u64(file.at);
    uint8_t *const changed = xmalloc(len);
    for (int round = 0; round < 20000; round++) {
        memcpy(changed, file.at + RECORD_HEADER, len);
        for (size_t times = 1 + random_below(&random, 3); times > 0; times--)
            changed[random_below(&random, len)] = (uint8_t)random_below(&random, random_one_in(&random, 2) ? 32 : 256);
        if (!example_parse(bytes_at(changed, len), &features))
            continue;
        parsed++;
        VEC_EACH (i, &features)
            for (struct value_list values; feature_take(&features.at[i], &values);)
                assert_true(take_all(values) == features.at[i].length || features.at[i].is_sequence);
    }
    assert_in_range(parsed, 1000, 19000);
    free(changed);
    VEC_FREE(&features);
    buffer_free(&file);
}
