/* Which format a file is in. Only format/ and load/ can interpret the id; see format_of in format/formats.h. */
#pragma once

#include <stdint.h>

struct format_ref {
    uint8_t id;
};
