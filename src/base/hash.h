/* Hashes for the keys of maps and caches. They are never saved, so they may change between releases. */
#pragma once

#include "base/bytes.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    hash = (hash * 0xD6E8FEB86659FD93U + more + 1) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_bytes(struct bytes bytes)
{
    uint64_t hash = bytes.len;
    for (; bytes.len >= sizeof hash; bytes = bytes_from(bytes, sizeof hash))
        hash = hash_mix(hash, load_u64(bytes.data));
    for (size_t i = 0; i < bytes.len; i++)
        hash = hash_mix(hash, bytes.data[i]);
    return hash;
}
