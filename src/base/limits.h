/* Bounds on untrusted input, far above real use. The manual's LIMITS section lists them. */
#pragma once

#include <stdint.h>

#define LIMIT_RECORD_BYTES (UINT64_C(2) << 30)
/* A compressed file may expand to LIMIT_INFLATED_BYTES plus LIMIT_INFLATED_RATIO times its own size. */
#define LIMIT_INFLATED_BYTES (UINT64_C(1) << 30)

enum {
    LIMIT_INFLATED_RATIO = 100,
    LIMIT_NAME_BYTES = 65536,
    LIMIT_NESTING = 100,
    LIMIT_RANK = 254,
    LIMIT_OP_OUTPUTS = 1 << 20,
    LIMIT_GRAPH_TENSORS = 16 << 20,
    LIMIT_KERAS_NAME_BYTES = 64 << 20,
    LIMIT_IMAGE_PIXELS = 64 << 20,
    LIMIT_REGEX_STEPS = 1000000,
    LIMIT_LINKS_TO_DIRECTORY = 16,
};
