#include "format/crc32c.h"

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

uint32_t (*crc32c_extend)(uint32_t crc, struct bytes data) = crc32c_extend_portable;

/* tables[k][b] is the checksum of byte b followed by k zero bytes. */
static uint32_t tables[8][256];

uint32_t crc32c_extend_portable(uint32_t crc, struct bytes data)
{
    size_t at = 0;
    crc = ~crc;
    for (; at + 8 <= data.len; at += 8) {
        const uint64_t word = load_u64(data.data + at) ^ crc;
        crc = 0;
        for (int byte = 0; byte < 8; byte++)
            crc ^= tables[7 - byte][word >> 8 * byte & 0xFF];
    }
    for (; at < data.len; at++)
        crc = crc >> 8 ^ tables[0][(crc ^ data.data[at]) & 0xFF];
    return ~crc;
}

#ifdef HARDWARE
HARDWARE static uint32_t extend_in_hardware(uint32_t crc, struct bytes data)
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

__attribute__((constructor)) static void choose_implementation(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 1; bit <= 64; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0x82F63B78U : 0);
            if (bit % 8 == 0)
                tables[bit / 8 - 1][byte] = crc;
        }
    }
#ifdef HARDWARE
    if (HAS_HARDWARE())
        crc32c_extend = extend_in_hardware;
#endif
}
