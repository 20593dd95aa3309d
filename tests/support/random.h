/* Seeded random numbers (SplitMix64), the same on every machine. Any state is a good seed. */
#pragma once

#include "base/buffer.h"

struct random {
    uint64_t state;
};

static inline uint64_t random_bits(struct random *r)
{
    uint64_t z = r->state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

static inline size_t random_below(struct random *r, size_t bound)
{
    return random_bits(r) % bound;
}

static inline bool random_one_in(struct random *r, size_t times)
{
    return random_below(r, times) == 0;
}

/* In [0, 1). */
static inline double random_real(struct random *r)
{
    return (double)(random_bits(r) >> 11) * 0x1p-53;
}

static inline void random_append(struct random *r, struct buffer *out, size_t len)
{
    char *const added = buffer_extend(out, len);
    for (size_t i = 0; i < len; i++)
        added[i] = (char)random_bits(r);
}

#define RANDOM_PICK(r, array) ((array)[random_below(r, COUNT_OF(array))])
