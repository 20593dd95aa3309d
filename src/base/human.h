/* Quantities as short text for people. Results are returned by value, to be used within the same expression. */
#pragma once

#include "base/alloc.h"
#include "base/number.h"

struct label {
    char text[NUMBER_TEXT_MAX + 8];
};

/* Cut short if it does not fit. */
PRINTF_LIKE(1, 2) struct label label_printf(const char *format, ...);

/* Every digit, as number_format gives it. */
struct label human_exact(struct number n);
/* Rounded to `digits` significant digits: 0.0931, 1234, 1.5e-7, NaN. */
struct label human_real(double value, int digits);
/* A difference, with its sign: +0.012, -3.5 or 0. */
struct label human_change(double change);
/* In full if that takes at most five characters, else as 123k or 1.23M. */
struct label human_count(int64_t count);
/* For a column whose largest count is known: all in full if that is below 100,000, and else as 256, 9.5k and 21.7M. */
struct label human_count_among(uint64_t count, uint64_t largest);

/* 12.5%, or <0.1%. The whole is not 0. */
struct label human_share(uint64_t part, uint64_t whole);
/* With thousands separators. */
struct label human_grouped(uint64_t count);
/* "1 run", "1,200 runs". */
struct label human_plural(uint64_t count, const char *noun);
struct label human_bytes(uint64_t count);
/* One unit: 40s, 12m, 3h, 5d, 2y. */
struct label human_age(double seconds);
/* Up to two units: 1.5s, 12m30s, 3h05m. */
struct label human_duration(double seconds);
/* A Unix time in the local zone, by a strftime pattern; "?" if it is out of range. */
__attribute__((format(strftime, 2, 0))) struct label human_time(double unix_time, const char *pattern);
/* Seconds in a text such as 90, 10m or 1h30m; NaN if it is none. */
double human_parse_duration(const char *text);

/* One format for a column of reals: all with the same decimals, or all with an exponent. Set `digits`, the significant
 * digits that each is to have at least, and add every value before writing any. */
struct real_column {
    int digits;
    int whole_digits, decimals, mantissa_decimals;
};

void real_column_add(struct real_column *c, double value);
struct label real_column_label(const struct real_column *c, double value);
