#include "format/gguf/blocks.h"

enum { SMALL = 32, LARGE = LARGEST_BLOCK };

static float half(const uint8_t *at)
{
    return (float)dtype_load(DTYPE_FLOAT16, at).real;
}

static int bits_at(uint8_t byte, size_t place, unsigned width)
{
    return byte >> (place * width) & ((1 << width) - 1);
}

/* The first half of a small block is in the low nibbles. `fifth` has one more bit for each element. */
static int small_quant(const uint8_t *nibbles, uint32_t fifth, size_t i)
{
    return bits_at(nibbles[i % 16], i / 16, 4) | (int)(fifth >> i & 1) << 4;
}

static void decode_q4_0(const uint8_t *block, float *out)
{
    const float scale = half(block);
    for (size_t i = 0; i < SMALL; i++)
        out[i] = scale * (float)(small_quant(block + 2, 0, i) - 8);
}

static void decode_q4_1(const uint8_t *block, float *out)
{
    const float scale = half(block), least = half(block + 2);
    for (size_t i = 0; i < SMALL; i++)
        out[i] = scale * (float)small_quant(block + 4, 0, i) + least;
}

static void decode_q5_0(const uint8_t *block, float *out)
{
    const float scale = half(block);
    for (size_t i = 0; i < SMALL; i++)
        out[i] = scale * (float)(small_quant(block + 6, load_u32(block + 2), i) - 16);
}

static void decode_q5_1(const uint8_t *block, float *out)
{
    const float scale = half(block), least = half(block + 2);
    for (size_t i = 0; i < SMALL; i++)
        out[i] = scale * (float)small_quant(block + 8, load_u32(block + 4), i) + least;
}

static void scale_bytes(float scale, const uint8_t *quants, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = scale * (float)(int8_t)quants[i];
}

static void decode_q8_0(const uint8_t *block, float *out)
{
    scale_bytes(half(block), block + 2, SMALL, out);
}

static void decode_q8_1(const uint8_t *block, float *out)
{
    scale_bytes(half(block), block + 4, SMALL, out);
}

static void decode_q8_k(const uint8_t *block, float *out)
{
    scale_bytes(load_f32(block), block + 4, LARGE, out);
}

/* Each half of a large block has 32 bytes of these, and each run of 32 elements takes the next two bits of them. */
static int two_bits(const uint8_t *bytes, size_t i)
{
    return bits_at(bytes[i / 128 * 32 + i % 32], i % 128 / 32, 2);
}

static void decode_q2_k(const uint8_t *block, float *out)
{
    const uint8_t *const scales = block, *const quants = block + 16;
    const float scale = half(block + 80), offset = half(block + 82);
    for (size_t i = 0; i < LARGE; i++)
        out[i] = scale * (float)bits_at(scales[i / 16], 0, 4) * (float)two_bits(quants, i) -
                 offset * (float)bits_at(scales[i / 16], 1, 4);
}

static void decode_q3_k(const uint8_t *block, float *out)
{
    const uint8_t *const thirds = block, *const quants = block + 32, *const scales = block + 96;
    const float scale = half(block + 108);
    for (size_t run = 0; run < LARGE / 16; run++) {
        const int own = (bits_at(scales[run % 8], run / 8, 4) | bits_at(scales[8 + run % 4], run / 4, 2) << 4) - 32;
        for (size_t i = run * 16; i < run * 16 + 16; i++)
            out[i] = scale * (float)own * (float)((two_bits(quants, i) | bits_at(thirds[i % 32], i / 32, 1) << 2) - 4);
    }
}

/* Twelve bytes hold eight scales and eight offsets of six bits. `which` is 0 for a scale, and 1 for an offset. */
static float six_bits(const uint8_t *bytes, size_t run, size_t which)
{
    const uint8_t own = bytes[4 * which + run % 4];
    return (float)(run < 4 ? bits_at(own, 0, 6) : bits_at(bytes[4 + run], which, 4) | bits_at(own, 3, 2) << 4);
}

static void decode_runs_of_32(const uint8_t *block, const uint8_t *fifths, const uint8_t *nibbles, float *out)
{
    const float scale = half(block), offset = half(block + 2);
    for (size_t run = 0; run < LARGE / 32; run++) {
        const float own_scale = scale * six_bits(block + 4, run, 0), own_offset = offset * six_bits(block + 4, run, 1);
        for (size_t i = 0; i < 32; i++)
            *out++ =
                own_scale * (float)(bits_at(nibbles[run / 2 * 32 + i], run % 2, 4) | bits_at(fifths[i], run, 1) << 4) -
                own_offset;
    }
}

static void decode_q4_k(const uint8_t *block, float *out)
{
    static const uint8_t no_fifths[32];
    decode_runs_of_32(block, no_fifths, block + 16, out);
}

static void decode_q5_k(const uint8_t *block, float *out)
{
    decode_runs_of_32(block, block + 16, block + 48, out);
}

static void decode_q6_k(const uint8_t *block, float *out)
{
    const uint8_t *const nibbles = block, *const tops = block + 128, *const scales = block + 192;
    const float scale = half(block + 208);
    for (size_t i = 0; i < LARGE; i++) {
        const int quant = bits_at(nibbles[i / 128 * 64 + i % 64], i % 128 / 64, 4) | two_bits(tops, i) << 4;
        out[i] = scale * (float)(int8_t)scales[i / 16] * (float)(quant - 32);
    }
}

static const struct gguf_type types[] = {
    [0] = {"float32", {1, 4}},
    [1] = {"float16", {1, 2}},
    [2] = {"q4_0", {SMALL, 18, decode_q4_0}},
    [3] = {"q4_1", {SMALL, 20, decode_q4_1}},
    [6] = {"q5_0", {SMALL, 22, decode_q5_0}},
    [7] = {"q5_1", {SMALL, 24, decode_q5_1}},
    [8] = {"q8_0", {SMALL, 34, decode_q8_0}},
    [9] = {"q8_1", {SMALL, 36, decode_q8_1}},
    [10] = {"q2_k", {LARGE, 84, decode_q2_k}},
    [11] = {"q3_k", {LARGE, 110, decode_q3_k}},
    [12] = {"q4_k", {LARGE, 144, decode_q4_k}},
    [13] = {"q5_k", {LARGE, 176, decode_q5_k}},
    [14] = {"q6_k", {LARGE, 210, decode_q6_k}},
    [15] = {"q8_k", {LARGE, 292, decode_q8_k}},
    [16] = {"iq2_xxs", {LARGE, 66}},
    [17] = {"iq2_xs", {LARGE, 74}},
    [18] = {"iq3_xxs", {LARGE, 98}},
    [19] = {"iq1_s", {LARGE, 50}},
    [20] = {"iq4_nl", {SMALL, 18}},
    [21] = {"iq3_s", {LARGE, 110}},
    [22] = {"iq2_s", {LARGE, 82}},
    [23] = {"iq4_xs", {LARGE, 136}},
    [24] = {"int8", {1, 1}},
    [25] = {"int16", {1, 2}},
    [26] = {"int32", {1, 4}},
    [27] = {"int64", {1, 8}},
    [28] = {"float64", {1, 8}},
    [29] = {"iq1_m", {LARGE, 56}},
    [30] = {"bfloat16", {1, 2}},
    [34] = {"tq1_0", {LARGE, 54}},
    [35] = {"tq2_0", {LARGE, 66}},
    [39] = {"mxfp4", {SMALL, 17}},
};

const struct gguf_type *gguf_type_numbered(uint32_t number)
{
    return number < COUNT_OF(types) && types[number].name ? &types[number] : NULL;
}
