#include "data/image.h"

#include "base/limits.h"

#include <png.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

_Static_assert(sizeof(struct rgb) == 3, "the libraries write three bytes to a pixel");

/* An image at its full size. */
struct raster {
    struct rgb *pixels;
    uint32_t width, height;
};

static bool make_room(struct raster *r, uint32_t width, uint32_t height, struct error *err)
{
    const uint64_t count = (uint64_t)width * height;
    if (count > LIMIT_IMAGE_PIXELS)
        return FAIL(err, "more pixels than the limit of %d", LIMIT_IMAGE_PIXELS);
    *r = (struct raster){calloc(count, sizeof *r->pixels), width, height};
    return r->pixels || FAIL(err, "not enough memory to decode the image");
}

static bool damaged_png(const png_image *png, struct error *err)
{
    return FAIL(err, "damaged PNG: %s", png->message);
}

static bool read_png(struct bytes encoded, struct raster *r, struct error *err)
{
    static const png_color backdrop = {128, 128, 128};
    png_image png = {.version = PNG_IMAGE_VERSION};
    bool read = (png_image_begin_read_from_memory(&png, encoded.data, encoded.len) || damaged_png(&png, err)) &&
                make_room(r, png.width, png.height, err);
    png.format = PNG_FORMAT_RGB;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    read = read && (png_image_finish_read(&png, &backdrop, r->pixels, 0, NULL) || damaged_png(&png, err));
    png_image_free(&png);
    return read;
}

struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    struct error *err;
};

static void on_jpeg_error(j_common_ptr jpeg)
{
    struct jpeg_reader *const reader = (struct jpeg_reader *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    error_set(reader->err, "cannot decode the JPEG: %s", cause);
    longjmp(reader->escape, 1);
}

/* The library only warns of missing or corrupt data, and would make up the pixels. So a warning is an error, except for
 * these few, which lose no pixels. */
static void on_jpeg_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_harmless)
        on_jpeg_error(jpeg);
}

static void on_jpeg_progress(j_common_ptr jpeg)
{
    struct jpeg_reader *const reader = (struct jpeg_reader *)jpeg;
    if (reader->jpeg.input_scan_number <= LIMIT_JPEG_SCANS)
        return;
    error_set(reader->err, "the JPEG has more scans than the limit of %d", LIMIT_JPEG_SCANS);
    longjmp(reader->escape, 1);
}

/* The library does not convert CMYK to RGB. Files with Adobe's marker store CMYK inverted. */
static void read_inks(struct jpeg_decompress_struct *jpeg, struct raster *r)
{
    enum { INKS = 4 };
    JSAMPROW *const row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, r->width * INKS, 1);
    const int flip = jpeg->saw_Adobe_marker ? 0 : UINT8_MAX;
    while (jpeg->output_scanline < r->height) {
        struct rgb *const pixels = &r->pixels[(size_t)jpeg->output_scanline * r->width];
        jpeg_read_scanlines(jpeg, row, 1);
        for (size_t x = 0; x < r->width; x++) {
            const JSAMPLE *const ink = *row + x * INKS;
            const int light = ink[3] ^ flip;
            pixels[x] = (struct rgb){(uint8_t)((ink[0] ^ flip) * light / UINT8_MAX),
                                     (uint8_t)((ink[1] ^ flip) * light / UINT8_MAX),
                                     (uint8_t)((ink[2] ^ flip) * light / UINT8_MAX)};
        }
    }
}

static bool run_jpeg_reader(struct jpeg_reader *reader, struct bytes encoded, struct raster *r)
{
    struct jpeg_decompress_struct *const jpeg = &reader->jpeg;
    if (setjmp(reader->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, encoded.data, encoded.len);
    jpeg_read_header(jpeg, TRUE);
    if (!make_room(r, jpeg->image_width, jpeg->image_height, reader->err))
        return false;
    if (jpeg->out_color_space != JCS_CMYK)
        jpeg->out_color_space = JCS_RGB;
    jpeg_start_decompress(jpeg);
    if (jpeg->out_color_space == JCS_CMYK)
        read_inks(jpeg, r);
    while (jpeg->output_scanline < r->height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)&r->pixels[(size_t)jpeg->output_scanline * r->width]}, 1);
    return true;
}

static bool read_jpeg(struct bytes encoded, struct raster *r, struct error *err)
{
    struct jpeg_reader reader = {.progress.progress_monitor = on_jpeg_progress, .err = err};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_jpeg_error;
    reader.errors.emit_message = on_jpeg_message;
    const bool read = run_jpeg_reader(&reader, encoded, r);
    jpeg_destroy_decompress(&reader.jpeg);
    return read;
}

static struct rgb average(const struct raster *r, size_t left, size_t top, size_t side)
{
    uint64_t red = 0;
    uint64_t green = 0;
    uint64_t blue = 0;
    uint64_t count = 0;
    for (size_t y = top; y < MIN(top + side, r->height); y++) {
        for (size_t x = left; x < MIN(left + side, r->width); x++, count++) {
            const struct rgb pixel = r->pixels[y * r->width + x];
            red += pixel.red;
            green += pixel.green;
            blue += pixel.blue;
        }
    }
    count = MAX(count, 1);
    return (struct rgb){(uint8_t)(red / count), (uint8_t)(green / count), (uint8_t)(blue / count)};
}

static struct picture shrink(const struct raster *r, size_t most_pixels, struct arena *arena)
{
    struct picture p = {NULL, r->width, r->height};
    uint32_t factor = 1;
    while ((size_t)p.width * p.height > MAX(most_pixels, 1)) {
        factor++;
        p = (struct picture){NULL, (r->width + factor - 1) / factor, (r->height + factor - 1) / factor};
    }
    struct rgb *const pixels = ARENA_NEW(arena, struct rgb, (size_t)p.width * p.height);
    for (size_t y = 0; y < p.height; y++)
        for (size_t x = 0; x < p.width; x++)
            pixels[y * p.width + x] = average(r, x * factor, y * factor, factor);
    p.pixels = pixels;
    return p;
}

bool image_decode(const struct media_item *item, size_t most_pixels, struct arena *arena, struct picture *out,
                  struct error *err)
{
    if (item->format != MEDIA_PNG && item->format != MEDIA_JPEG)
        return FAIL(err, "not a PNG or a JPEG");
    struct raster r = {0};
    const bool read = (item->format == MEDIA_PNG ? read_png : read_jpeg)(item->encoded, &r, err);
    if (read)
        *out = shrink(&r, most_pixels, arena);
    free(r.pixels);
    return read;
}
