#include "format/npy/npy.h"
#include "support/test.h"

/* Writes the elements, and expects to read those of another type back. */
static void expect_saved(const char *type, struct bytes elements, const char *saved_type, struct bytes saved)
{
    const enum dtype dtype = dtype_from_name(type);
    const size_t count = elements.len / dtype_info(dtype)->size;
    const struct tensor t = {dtype, {&(int64_t){(int64_t)count}, 1, true}, count, count, elements.data};
    struct error err = {0};
    char *written = NULL;
    size_t len = 0;
    FILE *const file = open_memstream(&written, &len);
    assert_true(npy_write(file, &t, &err));
    assert_int_equal(fclose(file), 0);

    struct source source;
    struct arena arena = {0};
    struct tensor again = {0};
    source_open_memory(&source, bytes_at(written, len));
    assert_that(npy_read(&source, len, &arena, &again, &err), "%s: %s", type, err.text);
    assert_string_equal(dtype_name(again.dtype), saved_type);
    assert_true(shape_equal(again.shape, t.shape));
    assert_that(bytes_equal(bytes_at(again.data, count * dtype_info(again.dtype)->size), saved), "%s", type);
    arena_free(&arena);
    free(written);
}

TEST(floats_that_numpy_lacks_are_widened)
{
    const struct bytes floats = bytes_at((const float[]){1, -2}, 2 * sizeof(float));
    expect_saved("bfloat16", bytes_at("\x80\x3F\x00\xC0", 4), "float32", floats);
    expect_saved("float8_e4m3fn", bytes_of("\x38\xC0"), "float32", floats);
    expect_saved("float4_e2m1fn", bytes_of("\x02\x0C"), "float32", floats);
    expect_saved("complex32", bytes_at("\x00\x3C\x00\xC0", 4), "complex64", floats);
    expect_saved("float16", bytes_at("\x00\x3C\x00\xC0", 4), "float16", bytes_at("\x00\x3C\x00\xC0", 4));
}

TEST(narrow_integers_keep_their_signs)
{
    expect_saved("int4", bytes_of("\x07\x08\x0F"), "int8", bytes_of("\x07\xF8\xFF"));
    expect_saved("int2", bytes_of("\x01\x02\x03"), "int8", bytes_of("\x01\xFE\xFF"));
    expect_saved("uint4", bytes_of("\x07\x0F"), "uint8", bytes_of("\x07\x0F"));
    expect_saved("int8", bytes_of("\x0F\x80"), "int8", bytes_of("\x0F\x80"));
}
