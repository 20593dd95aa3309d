/* Reads a number as programs print it. It is inline, since reading a log is mostly this. */
#pragma once

#include "base/alloc.h"
#include "base/decimal.h"

#include <math.h>

enum number_form {
    FORM_HAS_POINT = 1 << 0,
    FORM_HAS_EXPONENT = 1 << 1,
    FORM_HAS_COMMAS = 1 << 2,
};

struct printed_number {
    const uint8_t *end;
    double value;
    unsigned form;
};

/* Appends the digits to the number, which may wrap around, and returns where they end. */
static inline const uint8_t *read_digits(const uint8_t *at, const uint8_t *end, uint64_t *number)
{
    uint64_t n = *number;
    for (; at < end && is_digit(*at); at++)
        n = n * 10 + (uint8_t)(*at - '0');
    *number = n;
    return at;
}

static inline bool starts_thousands(const uint8_t *at, const uint8_t *end)
{
    return end - at > 3 && at[0] == ',' && is_digit(at[1]) && is_digit(at[2]) && is_digit(at[3]) &&
           (end - at == 4 || !is_digit(at[4]));
}

/* `at` is at an e. Returns it if no exponent follows. */
static inline const uint8_t *read_exponent(const uint8_t *at, const uint8_t *end, int *power)
{
    enum { BEYOND_ANY = 1000 };
    const bool has_sign = end - at > 1 && (at[1] == '-' || at[1] == '+');
    uint64_t exponent = 0;
    const uint8_t *const stop = read_digits(at + 1 + has_sign, end, &exponent);
    if (stop == at + 1 + has_sign)
        return at;
    *power += (int)MIN(exponent, BEYOND_ANY) * (at[1] == '-' ? -1 : 1);
    return stop;
}

/* `first` is at a digit. In the seconds of a time, Python's logging has a comma for the point. */
__attribute__((always_inline)) static inline struct printed_number read_number(const uint8_t *first, const uint8_t *end,
                                                                               bool is_seconds)
{
    enum { EXACT_DIGITS = 15, EXACT_POWERS = 22 };
    static const double tens[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t digits = 0;
    unsigned form = 0;
    int power = 0;
    const uint8_t *at = read_digits(first, end, &digits);
    if (starts_thousands(at, end) && !is_seconds && at - first <= 3 && *first != '0')
        for (form = FORM_HAS_COMMAS; starts_thousands(at, end);)
            at = read_digits(at + 1, end, &digits);
    if (end - at > 1 && (*at == '.' || (is_seconds && *at == ',')) && is_digit(at[1])) {
        const uint8_t *const point = at;
        at = read_digits(at + 1, end, &digits);
        power = (int)(point + 1 - at);
        form |= FORM_HAS_POINT;
    }
    const uint8_t *const stop = at < end && (*at | 0x20U) == 'e' ? read_exponent(at, end, &power) : at;
    form |= stop > at ? FORM_HAS_EXPONENT : 0;
    if (at - first <= EXACT_DIGITS && power >= -EXACT_POWERS && power <= EXACT_POWERS) {
        const double whole = (double)(int64_t)digits;
        return (struct printed_number){stop, power < 0 ? whole / tens[-power] : whole * tens[power], form};
    }
    double value;
    const bool is_plain = decimal_parse(bytes_at(first, (size_t)(stop - first)), &value);
    return (struct printed_number){stop, is_plain ? value : (double)digits * pow(10, power), form};
}
