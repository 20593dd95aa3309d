/* Dates and times as ISO 8601 and Python write them. */
#pragma once

#include "base/bytes.h"

enum date_zone { ZONE_LOCAL, ZONE_UTC };

enum { YEAR_BASE = 1900 }; /* of struct tm */

struct date {
    int year, month, day, hour; /* months and days count from 1 */
};

/* mktime is slow, so its last answer is kept. A zeroed one is ready. */
struct hour_memo {
    struct date date;
    enum date_zone zone;
    double start;
};

/* As Unix time. */
double date_start_of_hour(struct hour_memo *memo, struct date d, enum date_zone zone);
/* Reads 2025-06-15T15:06:40, with a T or a space, any fraction and any zone, as Unix time. `zone` is for a text that
 * names none. */
bool iso_date_parse(struct hour_memo *memo, struct bytes text, enum date_zone zone, double *out);
