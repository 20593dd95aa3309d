/* The CPU's CRC-32C instructions, for loops that need them inline. HARDWARE is defined only where there may be such
 * instructions; it marks a function that may be called only if HAS_HARDWARE(). */
#pragma once

#include "base/bytes.h"

#if defined(__x86_64__)
#include <nmmintrin.h>
#define HARDWARE __attribute__((target("sse4.2")))
#define HAS_HARDWARE() (__builtin_cpu_init(), __builtin_cpu_supports("sse4.2"))
#define CRC_8 _mm_crc32_u8
#define CRC_16 _mm_crc32_u16
#define CRC_32 _mm_crc32_u32
#define CRC_64 _mm_crc32_u64
#elif defined(__aarch64__)
#include <sys/auxv.h>
#define HAS_HARDWARE() (getauxval(AT_HWCAP) & HWCAP_CRC32)
#if defined(__clang__)
#define HARDWARE __attribute__((target("crc")))
#define INSTRUCTION(width) __builtin_arm_crc32c##width
#define CRC_64 INSTRUCTION(d)
#else
#define HARDWARE __attribute__((target("+crc")))
#define INSTRUCTION(width) __builtin_aarch64_crc32c##width
#define CRC_64 INSTRUCTION(x)
#endif
#define CRC_8 INSTRUCTION(b)
#define CRC_16 INSTRUCTION(h)
#define CRC_32 INSTRUCTION(w)
#endif

#ifdef HARDWARE
HARDWARE static inline uint32_t crc32c_extend_in_hardware(uint32_t crc, struct bytes data)
{
    size_t at = 0;
    crc = ~crc;
    for (; at + 8 <= data.len; at += 8)
        crc = (uint32_t)CRC_64(crc, load_u64(data.data + at));
    if (data.len & 4)
        crc = CRC_32(crc, load_u32(data.data + at));
    if (data.len & 2)
        crc = CRC_16(crc, load_u16(data.data + (data.len & ~(size_t)3)));
    if (data.len & 1)
        crc = CRC_8(crc, data.data[data.len - 1]);
    return ~crc;
}
#endif
