/* Turns the time stamps of a console into Unix times. Plain data; a zeroed one has seen none. */
#pragma once

#include "base/iso_date.h"
#include "format/console/shape.h"

struct console_clock {
    double first, last;   /* 0 if there has been no stamp */
    double longest_pause; /* between two stamps, but for those of over an hour, as before a restart */
    /* While the stamps lack the year or the whole date as the first did, their times hang on the guess for that one. */
    enum stamp_form guessed_form;
    double highest_guess;
    struct hour_memo hour;
};

/* NaN if it is no time. A first stamp that lacks its year or its day is taken to be the latest such time before
 * `latest`, and each later one the nearest after the one before. */
double clock_read(struct console_clock *c, const struct stamp_field *stamp, const struct lexed_line *line,
                  double latest);

/* If the guess has put stamps well after the file's own time, returns an earlier `latest` to read it with; else 0. The
 * guess that this leads to is the latest that fits, however much of the log there was at each call. */
double clock_correct_guess(const struct console_clock *c, double modified);
