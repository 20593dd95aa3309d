/* The types of GGUF's tensors. A quantized one stores its elements in blocks that share a scale. */
#pragma once

#include "format/raw/raw_tensor.h"

struct gguf_type {
    const char *name; /* as dtype_from_name takes it */
    struct block_coding
        coding; /* a plain type has blocks of 1, and no `decode`; nor has one that tftop cannot decode */
};

/* NULL for a number that is not known. */
const struct gguf_type *gguf_type_numbered(uint32_t number);
