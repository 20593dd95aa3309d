/* Dates and times as ISO 8601 and Python write them. */
#pragma once

#include "base/bytes.h"

enum date_zone { ZONE_LOCAL, ZONE_UTC };

/* Reads 2025-06-15T15:06:40, with a T or a space, any fraction and any zone, as Unix time. `zone` is for a text that
 * names none. */
bool iso_date_parse(struct bytes text, enum date_zone zone, double *out);
