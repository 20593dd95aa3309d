/* A directed graph without cycles, as a list in which each row lists the earlier rows that are its inputs. */
#pragma once

#include <stdint.h>

struct row_inputs {
    const uint32_t *inputs;
    uint32_t input_count;
};
