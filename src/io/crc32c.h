/* CRC-32C, in hardware where the CPU has it. */
#pragma once

#include "base/bytes.h"

/* Continues a checksum; start from 0. */
extern uint32_t (*crc32c_extend)(uint32_t crc, struct bytes data);
uint32_t crc32c_extend_portable(uint32_t crc, struct bytes data);

/* The form in which TensorFlow stores a checksum. */
static inline uint32_t crc32c_mask(uint32_t crc)
{
    return (crc >> 15 | crc << 17) + 0xA282EAD8U;
}

static inline uint32_t crc32c_masked(struct bytes data)
{
    return crc32c_mask(crc32c_extend(0, data));
}
