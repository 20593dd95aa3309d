#include "io/crc32c.h"
#include "support/random.h"
#include "support/test.h"

TEST(known_vectors)
{
    assert_int_equal(crc32c_extend(0, bytes_of("123456789")), 0xE3069283);
    assert_int_equal(crc32c_extend_portable(0, bytes_of("123456789")), 0xE3069283);
    assert_int_equal(crc32c_masked(bytes_of("123456789")), 0xC78AB0E5);
    assert_int_equal(crc32c_masked(bytes_of("")), 0xA282EAD8);
    assert_int_equal(crc32c_masked(bytes_at(&(uint64_t){0}, 8)), 0x07980329);
}

TEST(hardware_equals_portable_at_any_length_alignment_and_split)
{
    struct random random = {1};
    struct buffer noise = {0};
    random_append(&random, &noise, 320);
    for (size_t start = 0; start < 16; start++) {
        for (size_t len = 0; len < 300; len++) {
            const struct bytes data = bytes_at(noise.at + start, len);
            const uint32_t expected = crc32c_extend_portable(0, data);
            const size_t split = random_below(&random, len + 1);
            assert_int_equal(crc32c_extend(0, data), expected);
            assert_int_equal(crc32c_extend(crc32c_extend(0, bytes_at(data.data, split)), bytes_from(data, split)),
                             expected);
        }
    }
    buffer_free(&noise);
}

TEST(long_inputs_agree_too)
{
    struct random random = {2};
    struct buffer noise = {0};
    random_append(&random, &noise, 40000);
    for (size_t len = 0; len < noise.len - 8; len += len % 2048 == 1 ? 2046 : 1) {
        const struct bytes data = bytes_at(noise.at + random_below(&random, 8), len);
        const uint32_t before = (uint32_t)random_below(&random, UINT32_MAX);
        assert_int_equal(crc32c_extend(before, data), crc32c_extend_portable(before, data));
    }
    buffer_free(&noise);
}
