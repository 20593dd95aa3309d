#include "base/decimal.h"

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
    /* The quotient has ten bits more than a double keeps, so its last can stand for the remainder. */
    const uint64_t sticky = (uint128)quotient * fives[places] != scaled;
    const uint64_t scale = (uint64_t)(1023 - shift - places) << 52;
    return (double)(quotient | sticky) * load_f64(&scale);
}

static bool parse_slowly(struct bytes text, double *out)
{
    char copy[LONGEST_TEXT + 1];
    char *end;
    if (!text.len || text.len > LONGEST_TEXT || text.data[0] <= ' ')
        return false;
    memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    *out = strtod(copy, &end);
    return end == copy + text.len && !strpbrk(copy, "xX(");
}

bool decimal_parse(struct bytes text, double *out)
{
    const uint8_t *at = text.data;
    const uint8_t *const end = text.len ? at + text.len : at;
    const bool negative = at < end && *at == '-';
    uint64_t digits = 0;
    int significant = 0;
    int places = 0;
    bool has_point = false;
    bool has_digit = false;
    for (at += negative; at < end && significant <= MOST_DIGITS && places <= MOST_FIVES; at++) {
        const uint8_t digit = (uint8_t)(*at - '0');
        if (digit > 9 && (*at != '.' || has_point))
            break;
        has_point = has_point || digit > 9;
        if (digit > 9)
            continue;
        digits = digits * 10 + digit;
        significant += significant || digit;
        places += has_point;
        has_digit = true;
    }
    if (end - at == 4 && at[0] == 'e' && at[1] == '-' && (uint8_t)(at[2] - '0') <= 9 && (uint8_t)(at[3] - '0') <= 9) {
        places += (at[2] - '0') * 10 + at[3] - '0';
        at = end;
    }
    if (at != end || !has_digit || significant > MOST_DIGITS || places > MOST_FIVES)
        return parse_slowly(text, out);
    *out = copysign(digits && places ? divide(digits, places) : (double)digits, negative ? -1 : 1);
    return true;
}
