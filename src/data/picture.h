/* A decoded image. */
#pragma once

#include <stdint.h>

struct rgb {
    uint8_t red, green, blue;
};

struct picture {
    const struct rgb *pixels; /* borrowed; by rows, from the top */
    uint32_t width, height;
};
