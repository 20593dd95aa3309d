#include "io/crc32c.h"

#include "io/crc32c_hardware.h"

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
        crc32c_extend = crc32c_extend_in_hardware;
#endif
}
