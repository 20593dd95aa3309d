/* printf has no shortest form, and searching for it with printf is twenty times too slow for an export. So the usual
 * magnitudes are done exactly in 128-bit fixed point, and printf serves the rest. */
#include "base/number.h"

#include "base/buffer.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 uint128;

/* The value 0.DIGITS times ten to the power `point`. */
struct decimal {
    char digits[NUMBER_TEXT_MAX];
    int len, point;
};

static int put_natural(char *out, uint64_t value)
{
    char reversed[20];
    int len = 0;
    do {
        reversed[len++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    for (int i = 0; i < len; i++)
        out[i] = reversed[len - 1 - i];
    return len;
}

/* Emits digits until what is left lies within half the gap to the neighbouring floats. */
static bool decimal_by_fixed_point(double value, int precision, struct decimal *d)
{
    const uint64_t bits = load_u64(&value);
    const uint64_t mantissa = ((bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52) >> (53 - precision);
    const int shift = 1022 + precision - (int)(bits >> 52) + 2; /* two more bits, to hold a quarter of the gap */
    if (shift < 2 || shift > 122)
        return false;
    const uint128 one = (uint128)1 << shift;
    const uint64_t whole = (uint64_t)((uint128)mantissa << 2 >> shift);
    uint128 rest = ((uint128)mantissa << 2) & (one - 1);
    uint128 above = 2;
    uint128 below = mantissa == UINT64_C(1) << (precision - 1) ? 1 : 2;
    d->point = d->len = whole ? put_natural(d->digits, whole) : 0;
    for (bool done = rest == 0; !done;) {
        rest *= 10;
        above *= 10;
        below *= 10;
        int digit = (int)(rest >> shift);
        rest &= one - 1;
        const bool may_round_down = rest < below;
        const bool may_round_up = rest + above > one;
        done = may_round_down || may_round_up;
        digit += may_round_up && (!may_round_down || rest * 2 > one || (rest * 2 == one && digit % 2));
        if (digit || d->len)
            d->digits[d->len++] = (char)('0' + digit);
        else
            d->point--;
    }
    return true;
}

static void decimal_by_printf(double value, bool single, struct decimal *d)
{
    char text[NUMBER_TEXT_MAX];
    int fewest = 0;
    for (int enough = single ? 8 : 16; fewest < enough;) {
        const int decimals = (fewest + enough) / 2;
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (single ? (double)strtof(text, NULL) == value : strtod(text, NULL) == value)
            enough = decimals;
        else
            fewest = decimals + 1;
    }
    snprintf(text, sizeof text, "%.*e", fewest, value);
    d->digits[0] = text[0];
    memcpy(d->digits + 1, text + 2, (size_t)fewest);
    d->len = fewest + 1;
    d->point = (int)strtol(text + (fewest ? fewest + 3 : 2), NULL, 10) + 1;
}

static char *put_digits(char *out, const struct decimal *d, int from, int to)
{
    for (int i = from; i < to; i++)
        *out++ = (char)(i >= 0 && i < d->len ? d->digits[i] : '0');
    return out;
}

static char *put_decimal(char *out, const struct decimal *d)
{
    const bool scientific = d->point < -3 || d->point > 16;
    const int point = scientific ? 1 : d->point;
    out = put_digits(out, d, point > 0 ? 0 : point - 1, point);
    if (d->len > point) {
        *out++ = '.';
        out = put_digits(out, d, point, d->len);
    }
    if (scientific) {
        *out++ = 'e';
        *out++ = d->point > 0 ? '+' : '-';
        if (abs(d->point - 1) < 10)
            *out++ = '0';
        out += put_natural(out, (uint64_t)abs(d->point - 1));
    }
    return out;
}

static char *put_real(char *out, double value, bool single)
{
    if (isnan(value))
        return stpcpy(out, "NaN");
    if (signbit(value))
        *out++ = '-';
    value = fabs(value);
    if (isinf(value) || value == 0)
        return stpcpy(out, value == 0 ? "0" : "Infinity");
    struct decimal d;
    if (!decimal_by_fixed_point(value, single ? 24 : 53, &d))
        decimal_by_printf(value, single, &d);
    return put_decimal(out, &d);
}

size_t number_format(struct number n, char out[NUMBER_TEXT_MAX])
{
    char *end = out;
    if (n.type == NUMBER_F32 || n.type == NUMBER_F64) {
        end = put_real(out, n.real, n.type == NUMBER_F32);
    } else {
        const bool negative = n.type == NUMBER_I64 && n.integer < 0;
        if (negative)
            *end++ = '-';
        end += put_natural(end, negative ? 0 - n.natural : n.natural);
    }
    *end = '\0';
    return (size_t)(end - out);
}

bool number_parse_whole(struct bytes text, int64_t lowest, int64_t highest, int64_t *out)
{
    struct buffer digits = {0};
    buffer_add(&digits, text);
    const char *const start = buffer_text(&digits);
    char *end;
    errno = 0;
    *out = strtoll(start, &end, 10);
    const bool is_whole = text.len && end == start + text.len && !errno;
    buffer_free(&digits);
    return is_whole && *out >= lowest && *out <= highest;
}
