/* Images, audio, text tensors and PR curves. */
#include "base/limits.h"
#include "data/image.h"
#include "data/logged_text.h"
#include "data/pr_curve.h"
#include "load/fetch/entry_reader.h"
#include "support/loaded.h"
#include "support/test.h"

#include <math.h>
#include <png.h>
#include <stdio.h>

#include <jpeglib.h>

/* A value from the logs that real TensorFlow wrote. */
static struct logged_value first_value(const char *logs, const char *tag, enum series_kind kind, struct arena *arena)
{
    char *const path = xstrdup(project_file(logs));
    struct loaded *const l = load_once(path);
    const struct entry_ref ref = series_entry(find_series(l, ".", tag, kind), 0);
    struct entry_reader reader = {0};
    struct logged_value value;
    struct error err;
    assert_true(entry_read_value(&reader, &ref, arena, &value, &err));
    entry_reader_close(&reader);
    load_end(l);
    free(path);
    return value;
}

static struct media_item first_item(const char *tag, enum series_kind kind, struct arena *arena)
{
    const struct logged_value value = first_value("tests/data/media/odd", tag, kind, arena);
    struct media_items items;
    struct error err;
    assert_true(media_from_value(&value, arena, &items, &err));
    return items.at[0];
}

static struct picture decode_png(uint32_t format, uint32_t width, const void *row, size_t most, struct arena *arena)
{
    png_image png = {.version = PNG_IMAGE_VERSION, .width = width, .height = 1, .format = format};
    uint8_t encoded[512];
    png_alloc_size_t len = sizeof encoded;
    assert_true(png_image_write_to_memory(&png, encoded, &len, false, row, 0, NULL));
    const struct media_item item = media_identify(bytes_at(encoded, len));
    struct picture p;
    struct error err;
    assert_true(image_decode(&item, most, arena, &p, &err));
    return p;
}

TEST(transparency_shows_grey)
{
    struct arena arena = {0};
    const struct picture p = decode_png(PNG_FORMAT_RGBA, 2, (const uint8_t[]){9, 99, 200, 255, 1, 2, 3, 0}, 2, &arena);
    assert_memory_equal(p.pixels, ((uint8_t[]){9, 99, 200, 128, 128, 128}), 6);
    arena_free(&arena);
}

TEST(a_large_image_is_shrunk_by_averaging)
{
    struct arena arena = {0};
    const struct picture p = decode_png(PNG_FORMAT_GRAY, 5, (const uint8_t[]){0, 100, 10, 30, 255}, 3, &arena);
    assert_true(p.width == 3 && p.height == 1);
    assert_memory_equal(p.pixels, ((uint8_t[]){50, 50, 50, 20, 20, 20, 255, 255, 255}), 9);
    arena_free(&arena);
}

TEST(an_image_cut_before_its_last_pixel_is_an_error)
{
    enum { LONGEST_TRAILER = 24 };
    static const char *const tags[] = {"ramp", "jpeg"};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        const struct bytes whole = first_item(tags[i], KIND_IMAGE, &arena).encoded;
        for (size_t len = 0; len <= whole.len; len++) {
            const struct media_item item = media_identify(arena_copy(&arena, bytes_at(whole.data, len)));
            struct picture p;
            struct error err = {""};
            const bool decoded = image_decode(&item, SIZE_MAX, &arena, &p, &err);
            assert_that(decoded ? len + LONGEST_TRAILER > whole.len : len < whole.len && err.text[0], "%s cut at %zu",
                        tags[i], len);
        }
    }
    arena_free(&arena);
}

TEST(stray_bytes_in_a_jpeg_are_passed_over)
{
    struct arena arena = {0};
    const struct media_item clean = first_item("jpeg", KIND_IMAGE, &arena);
    const uint8_t *const frame = memmem(clean.encoded.data, clean.encoded.len, "\xFF\xC0", 2);
    const size_t before = (size_t)(frame - clean.encoded.data);
    struct buffer jpeg = {0};
    buffer_add(&jpeg, bytes_at(clean.encoded.data, before));
    buffer_add(&jpeg, bytes_at("\0\0x", 3));
    buffer_add(&jpeg, bytes_from(clean.encoded, before));
    const struct media_item item = media_identify(buffer_bytes(&jpeg));
    struct picture p;
    assert_true(item.width == clean.width && item.height == clean.height);
    assert_true(image_decode(&item, 1, &arena, &p, &(struct error){0}));
    assert_true(p.pixels[0].red > 250);
    buffer_free(&jpeg);
    arena_free(&arena);
}

static struct rgb decode_inks(J_COLOR_SPACE stored_as, bool by_adobe, uint8_t inks[4])
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    uint8_t *encoded = NULL;
    unsigned long len = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &encoded, &len);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_CMYK;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored_as);
    jpeg.write_Adobe_marker = by_adobe;
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_scanlines(&jpeg, &inks, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const struct media_item item = media_identify(bytes_at(encoded, len));
    struct arena arena = {0};
    struct picture p;
    assert_true(image_decode(&item, 1, &arena, &p, &(struct error){0}));
    const struct rgb colour = p.pixels[0];
    arena_free(&arena);
    free(encoded);
    return colour;
}

TEST(inks_become_colours)
{
    const struct rgb dark_reds[] = {decode_inks(JCS_CMYK, true, (uint8_t[]){255, 0, 0, 128}),
                                    decode_inks(JCS_YCCK, true, (uint8_t[]){255, 0, 0, 128}),
                                    decode_inks(JCS_CMYK, false, (uint8_t[]){0, 255, 255, 127})};
    for (size_t i = 0; i < COUNT_OF(dark_reds); i++)
        assert_that(abs(dark_reds[i].red - 128) < 5 && dark_reds[i].green < 5 && dark_reds[i].blue < 5, "case %zu", i);
}

TEST(a_jpeg_that_declares_too_many_pixels_is_refused)
{
    enum { HEIGHT_AT = 5 };
    struct arena arena = {0};
    struct buffer jpeg = {0};
    buffer_add(&jpeg, first_item("jpeg", KIND_IMAGE, &arena).encoded);
    memset((char *)memmem(buffer_text(&jpeg), jpeg.len, "\xFF\xC0", 2) + HEIGHT_AT, 0x7F, 4);
    const struct media_item item = media_identify(buffer_bytes(&jpeg));
    struct picture p;
    struct error err;
    assert_true(item.format == MEDIA_JPEG && item.width == 0x7F7F && item.height == 0x7F7F);
    assert_false(image_decode(&item, 1, &arena, &p, &err));
    assert_contains(err.text, "more pixels than the limit");
    buffer_free(&jpeg);
    arena_free(&arena);
}

TEST(a_clip_gives_its_length)
{
    struct arena arena = {0};
    const struct media_item item = first_item("tone", KIND_AUDIO, &arena);
    assert_true(item.format == MEDIA_WAV && item.sample_rate == 100 && item.channels == 1 && item.seconds == 0.5);
    arena_free(&arena);
}

TEST(a_repeated_string_cannot_make_endless_text_or_images)
{
    static const char filler[4096];
    const struct bytes string = bytes_at(filler, sizeof filler);
    const struct logged_value value = {
        .form = FORM_TENSOR,
        .tensor = {DTYPE_STRING, {(const int64_t[]){LIMIT_TEXT_CELLS}, 1, true}, LIMIT_TEXT_CELLS, 1, NULL, &string}};
    struct arena arena = {0};
    struct error err;
    assert_false(logged_text_from_value(&value, &(struct logged_text){0}, &err));
    assert_contains(err.text, "longer than the limit");
    assert_false(media_from_value(&value, &arena, &(struct media_items){0}, &err));
    assert_contains(err.text, "than the limit");
}

/* The scores are 0.1, 0.3 and 0.6 for the negatives, and 0.4, 0.8 and 0.9 for the positives. */
TEST(a_pr_curve_hides_thresholds_that_predict_nothing)
{
    struct arena arena = {0};
    const struct logged_value value = first_value("tests/data/media/runs/a", "cats/pr_curves", KIND_PR_CURVE, &arena);
    struct pr_curve curve;
    struct error err;
    assert_true(pr_curve_from_value(&value, &arena, &curve, &err));
    assert_true(curve.len == 11 && curve.drawn == 10);
    const struct pr_point p = curve.points[pr_curve_find(&curve, 0.52)];
    assert_true(p.threshold == 0.5 && p.true_positives == 2 && p.false_positives == 1 && p.false_negatives == 1);
    assert_true(fabs(curve.average_precision - (1 + 1 + 0.75) / 3) < 1e-6);
    arena_free(&arena);
}
