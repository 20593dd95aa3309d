#include "format/zip/zip.h"
#include "support/files.h"
#include "support/test.h"
#include "support/zips.h"
#include <stdio.h>

static const char text[] = "the same words, the same words, the same words";

static struct buffer archive(bool is_zip64)
{
    struct zip_writer w = {.is_zip64 = is_zip64};
    zip_writer_add(&w, "stored", bytes_of(text), ZIP_STORED);
    zip_writer_add(&w, "a/deflated", bytes_of(text), ZIP_DEFLATED);
    zip_writer_add(&w, "empty", bytes_of(""), ZIP_STORED);
    zip_writer_finish(&w);
    return w.out;
}

/* The member's content, or else the error. */
static void expect_read(struct bytes file, const char *name, size_t limit, const char *expected)
{
    struct source s;
    struct zip z = {0};
    struct buffer out = {0};
    struct error err = {0};
    source_open_memory(&s, file);
    if (zip_list(&z, &s, &err) && zip_read(&s, zip_find(&z, bytes_of(name)), limit, &out, &err))
        assert_string_equal(buffer_text(&out), expected);
    else
        assert_contains(err.text, expected);
    buffer_free(&out);
    zip_free(&z);
}

TEST(members_are_read)
{
    for (int is_zip64 = 0; is_zip64 < 2; is_zip64++) {
        struct buffer file = archive(is_zip64);
        assert_true(bytes_is(zip_first_name(buffer_bytes(&file)), "stored"));
        expect_read(buffer_bytes(&file), "stored", 100, text);
        expect_read(buffer_bytes(&file), "a/deflated", 100, text);
        expect_read(buffer_bytes(&file), "empty", 0, "");
        expect_read(buffer_bytes(&file), "a/deflated", 10, "past the limit of 10 B");
        buffer_free(&file);
    }
}

TEST(damage_is_named)
{
    struct buffer file = archive(false);
    for (size_t len = 0; len < file.len; len++)
        expect_read(bytes_at(file.at, len), "stored", 100, "cut short");
    *(char *)memmem(file.at, file.len, text, sizeof text - 1) ^= 1;
    expect_read(buffer_bytes(&file), "stored", 100, "stored fails its checksum");
    buffer_free(&file);
}

TEST(members_lie_past_4_gib)
{
    const uint64_t hole = UINT64_C(5) << 30;
    struct zip_writer w = {.is_zip64 = true};
    zip_writer_add_hole(&w, "large", hole);
    const size_t header = w.out.len;
    file_write("a.zip", buffer_bytes(&w.out));
    zip_writer_add(&w, "last", bytes_of(text), ZIP_STORED);
    zip_writer_finish(&w);
    file_overwrite("a.zip", header + hole, bytes_from(buffer_bytes(&w.out), header));

    struct source s;
    struct zip z = {0};
    struct extent place;
    struct error err = {0};
    assert_true(source_open(&s, "a.zip") && zip_list(&z, &s, &err));
    assert_null(zip_find(&z, bytes_of("las")));
    assert_true(zip_locate(&s, zip_find(&z, bytes_of("large")), &place, &err));
    assert_true(place.offset == header && place.len == hole);
    assert_true(zip_locate(&s, zip_find(&z, bytes_of("last")), &place, &err));
    assert_true(bytes_is(source_read(&s, place.offset, place.len), text));
    zip_free(&z);
    source_close(&s);
    buffer_free(&w.out);
}

TEST(more_members_than_16_bits_count)
{
    struct zip_writer w = {.is_zip64 = true};
    char name[16];
    for (int i = 0; i < 70000; i++) {
        snprintf(name, sizeof name, "%d", i);
        zip_writer_add(&w, name, bytes_of(name), ZIP_STORED);
    }
    zip_writer_finish(&w);
    expect_read(buffer_bytes(&w.out), "69999", 100, "69999");
    buffer_free(&w.out);
}
