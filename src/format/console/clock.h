/* Turns the time stamps of a console into Unix times. Plain data; a zeroed one has seen none. */
#pragma once

#include "format/console/shape.h"

struct console_clock {
    double first, last; /* 0 if there has been no stamp */
    bool has_guessed;   /* the stamps lack the year, or the whole date */
    /* mktime is slow, so its last answer is kept. */
    int64_t hour_key;
    double hour_start;
};

/* NaN if it is no time. A first stamp that lacks its year or its day is taken to be the latest such time before
 * `latest`, and each later one the nearest after the one before. */
double clock_read(struct console_clock *c, const struct stamp_field *stamp, const struct lexed_line *line,
                  double latest);

/* A log may have been written in another time zone than it is read in. */
enum { ZONE_SLACK_SECONDS = 14 * 3600 };
