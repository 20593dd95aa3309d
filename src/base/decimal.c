#include "base/decimal.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DIGITS = 19, MOST_FIVES = 27, LONGEST_TEXT = 400 };

__extension__ typedef unsigned __int128 uint128;

/* digits / 10^places, rounded correctly. strtod is four times as slow on the 17 digits that Python writes. */
static double divide(uint64_t digits, int places)
{
    static const uint64_t fives[MOST_FIVES + 1] = {1U,
                                                   5U,
                                                   25U,
                                                   125U,
                                                   625U,
                                                   3125U,
                                                   15625U,
                                                   78125U,
                                                   390625U,
                                                   1953125U,
                                                   9765625U,
                                                   48828125U,
                                                   244140625U,
                                                   1220703125U,
                                                   6103515625U,
                                                   30517578125U,
                                                   152587890625U,
                                                   762939453125U,
                                                   3814697265625U,
                                                   19073486328125U,
                                                   95367431640625U,
                                                   476837158203125U,
                                                   2384185791015625U,
                                                   11920928955078125U,
                                                   59604644775390625U,
                                                   298023223876953125U,
                                                   1490116119384765625U,
                                                   7450580596923828125U};
    const int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(fives[places]);
    const uint128 scaled = (uint128)digits << shift;
    const uint64_t quotient = (uint64_t)(scaled / fives[places]);
    /* The quotient has ten bits more than a double keeps, so its last bit can record a nonzero remainder. */
    const uint64_t sticky = (uint128)quotient * fives[places] != scaled;
    const uint64_t scale = (uint64_t)(1023 - shift - places) << 52;
    return (double)(quotient | sticky) * load_f64(&scale);
}

static bool parse_slowly(struct bytes text, double *out)
{
    char copy[LONGEST_TEXT + 1];
    char *end;
    if (text.data[0] <= ' ')
        return false;
    memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    *out = strtod(copy, &end);
    return end == copy + text.len && !strpbrk(copy, "xX(");
}

/* Appends the digits at `at` to the number, which may wrap around, and returns where they end. */
static inline const uint8_t *take_digits(const uint8_t *at, const uint8_t *end, uint64_t *number)
{
    uint64_t n = *number;
    for (; end - at >= 8; at += 8) {
        /* Eight at once: neighbours are joined in pairs, then in fours. */
        uint64_t each = load_u64(at) ^ 0x3030303030303030U;
        if ((each | (each + 0x0606060606060606U)) & 0xF0F0F0F0F0F0F0F0U)
            break;
        each = (each * 10 + (each >> 8)) & 0x00FF00FF00FF00FFU;
        each = (each * 100 + (each >> 16)) & 0x0000FFFF0000FFFFU;
        n = n * 100000000 + (uint32_t)(each * 10000 + (each >> 32));
    }
    for (; at < end && (uint8_t)(*at - '0') <= 9; at++)
        n = n * 10 + (uint8_t)(*at - '0');
    *number = n;
    return at;
}

size_t decimal_take_usual(struct bytes text, double *out)
{
    if (!text.len)
        return 0;
    const uint8_t *const end = text.data + MIN(text.len, LONGEST_TEXT);
    const bool negative = text.data[0] == '-';
    const uint8_t *const first = text.data + negative;
    uint64_t digits = 0;
    const uint8_t *const point = take_digits(first, end, &digits);
    const bool has_point = point < end && *point == '.';
    const uint8_t *at = has_point ? take_digits(point + 1, end, &digits) : point;
    int places = (int)(at - point) - has_point;
    int significant = (int)(at - first) - has_point;
    const bool has_digit = significant > 0;
    for (const uint8_t *zero = first; significant > MOST_DIGITS && (*zero == '0' || *zero == '.'); zero++)
        significant -= *zero == '0';
    if (end - at >= 4 && at[0] == 'e' && at[1] == '-' && (uint8_t)(at[2] - '0') <= 9 && (uint8_t)(at[3] - '0') <= 9) {
        places += (at[2] - '0') * 10 + at[3] - '0';
        at += 4;
    }
    if (!has_digit || significant > MOST_DIGITS || places > MOST_FIVES)
        return 0;
    *out = copysign(digits && places ? divide(digits, places) : (double)digits, negative ? -1 : 1);
    return (size_t)(at - text.data);
}

bool decimal_parse(struct bytes text, double *out)
{
    return text.len && text.len <= LONGEST_TEXT &&
           (decimal_take_usual(text, out) == text.len || parse_slowly(text, out));
}
