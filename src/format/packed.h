/* Elements of 2 or 4 bits that share bytes, the first in the lowest bits. */
#pragma once

#include "base/bytes.h"

/* The bytes that hold `count` elements from the one at `first`. */
static inline struct extent packed_extent(unsigned bits, uint64_t first, uint64_t count)
{
    const uint64_t per_byte = 8 / bits;
    return (struct extent){first / per_byte, (first % per_byte + count + per_byte - 1) / per_byte};
}

/* Unpacks those elements to one byte each. `packed` points to the start of their extent. */
static inline void packed_spread(const uint8_t *packed, unsigned bits, uint64_t first, size_t count, uint8_t *out)
{
    for (uint64_t bit = first % (8 / bits) * bits; count--; bit += bits)
        *out++ = (uint8_t)(packed[bit / 8] >> bit % 8 & ((1U << bits) - 1));
}
