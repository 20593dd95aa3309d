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

#ifdef HARDWARE
/* Each instruction waits for the one before it, so a long input goes faster as three lanes side by side. */
enum { LANE_BYTES = 2048, ROUND_BYTES = 3 * LANE_BYTES };

/* past_lane[k][b] is what a state with b as its byte k becomes after a lane of zeros. */
static uint32_t past_lane[4][256];

static uint32_t skip_lane(uint32_t state)
{
    return past_lane[0][state & 0xFF] ^ past_lane[1][state >> 8 & 0xFF] ^ past_lane[2][state >> 16 & 0xFF] ^
           past_lane[3][state >> 24];
}

HARDWARE static uint32_t extend_in_lanes(uint32_t crc, struct bytes data)
{
    for (; data.len >= ROUND_BYTES; data = bytes_from(data, ROUND_BYTES)) {
        uint32_t first = ~crc;
        uint32_t second = 0;
        uint32_t third = 0;
        for (const uint8_t *at = data.data; at < data.data + LANE_BYTES; at += 8) {
            first = (uint32_t)CRC_64(first, load_u64(at));
            second = (uint32_t)CRC_64(second, load_u64(at + LANE_BYTES));
            third = (uint32_t)CRC_64(third, load_u64(at + LANE_BYTES + LANE_BYTES));
        }
        crc = ~(skip_lane(skip_lane(first) ^ second) ^ third);
    }
    return crc32c_extend_in_hardware(crc, data);
}

HARDWARE static void use_hardware(void)
{
    static const uint8_t zeros[LANE_BYTES];
    for (uint32_t bit = 0; bit < 32; bit++) {
        const uint32_t moved = ~crc32c_extend_in_hardware(~(1U << bit), bytes_at(zeros, sizeof zeros));
        const uint32_t high = 1U << bit % 8;
        for (uint32_t low = 0; low < high; low++)
            past_lane[bit / 8][high | low] = past_lane[bit / 8][low] ^ moved;
    }
    crc32c_extend = extend_in_lanes;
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
        use_hardware();
#endif
}
