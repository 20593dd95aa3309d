#include "query/tensor/float_column.h"

#include "data/tensor.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DECIMALS = 8, DIGITS_OF_HALF = 5 };

/* A number taken apart at its point. */
struct digits {
    char before[NUMBER_TEXT_MAX], after[NUMBER_TEXT_MAX];
    int exponent;
};

/* Whether a decimal lies nearer to the float16 than to the next one either way. */
static bool identifies_half(double decimal, enum dtype type, const uint8_t *element)
{
    const double value = dtype_load(type, element).real;
    const uint16_t bits = load_u16(element);
    const uint16_t next = (uint16_t)(fabs(decimal) > fabs(value) && (bits & 0x7FFF) != 0x7BFF ? bits + 1 : bits - 1);
    const double gap = fabs(dtype_load(type, (const uint8_t[]){(uint8_t)next, (uint8_t)(next >> 8)}).real - value);
    return decimal == value || fabs(decimal - value) < gap / 2;
}

/* The double that is written with the digits that the element needs. */
static double shortest(enum dtype type, const uint8_t *element)
{
    const struct number n = dtype_load(type, element);
    char text[NUMBER_TEXT_MAX];
    for (int digits = 1; dtype_base(type) == DTYPE_FLOAT16 && digits <= DIGITS_OF_HALF; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, n.real);
        if (identifies_half(strtod(text, NULL), type, element))
            return strtod(text, NULL);
    }
    number_format(n, text);
    return strtod(text, NULL);
}

static struct digits take_apart(const struct float_column *c, const uint8_t *element)
{
    const double exact = dtype_load(c->type, element).real;
    const double brief = shortest(c->type, element);
    char text[2 * NUMBER_TEXT_MAX];
    for (int decimals = 0; decimals <= MOST_DECIMALS; decimals++) {
        snprintf(text, sizeof text, c->is_scientific ? "%+#.*e" : "%+#.*f", decimals, brief);
        if (strtod(text, NULL) == brief)
            break;
        if (decimals == MOST_DECIMALS)
            snprintf(text, sizeof text, c->is_scientific ? "%+#.*e" : "%+#.*f", decimals, exact);
    }
    struct digits d = {0};
    const char *const start = text + (text[0] == '+' && !c->is_imaginary);
    const size_t before = strcspn(start, ".");
    const char *const rest = start + before + 1;
    size_t after = strcspn(rest, "e");
    d.exponent = rest[after] ? (int)strtol(rest + after + 1, NULL, 10) : 0;
    while (after && rest[after - 1] == '0')
        after--;
    memcpy(d.before, start, before);
    memcpy(d.after, rest, after);
    return d;
}

static const char *spell_nonfinite(double value, bool with_sign)
{
    const char *const word = isnan(value) ? "+nan" : value > 0 ? "+inf" : "-inf";
    return word + (word[0] == '+' && !with_sign);
}

/* The magnitude from which an exponent is used, since the type has too few digits to reach the decimal point. */
static double least_with_exponent(enum dtype type)
{
    const uint8_t zero[LARGEST_ELEMENT] = {0};
    return dtype_base(type) == DTYPE_FLOAT16 ? 1e3 : dtype_load(type, zero).type == NUMBER_F32 ? 1e6 : 1e16;
}

static bool needs_exponents(enum dtype type, const uint8_t *first, size_t count)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(dtype_load(type, first + i * dtype_info(type)->size).real);
        least = isfinite(size) && size > 0 ? MIN(least, size) : least;
        most = isfinite(size) ? MAX(most, size) : most;
    }
    return most >= MIN(least_with_exponent(type), 1e8) || least < 1e-4 || most / least > 1000;
}

/* The width from the decimal point onwards. */
static int width_of_tail(const struct float_column *c)
{
    return 1 + c->after + (c->is_scientific ? 2 + c->exponent : 0);
}

struct float_column float_column_fit(enum dtype type, const uint8_t *first, size_t count, enum float_part part)
{
    struct float_column c = {type, part == FLOAT_IMAGINARY_PART, needs_exponents(type, first, count), .exponent = 2};
    int longest_word = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *const element = first + i * dtype_info(type)->size;
        const double value = dtype_load(type, element).real;
        if (!isfinite(value)) {
            longest_word = MAX(longest_word, (int)strlen(spell_nonfinite(value, c.is_imaginary)));
            continue;
        }
        const struct digits d = take_apart(&c, element);
        c.before = MAX(c.before, (int)strlen(d.before));
        c.after = MAX(c.after, (int)strlen(d.after));
        c.exponent = abs(d.exponent) >= 100 ? 3 : c.exponent;
    }
    c.before = MAX(c.before, longest_word - width_of_tail(&c));
    return c;
}

/* In scientific notation, every number gets as many digits as the longest: its real digits, not zero padding. */
static void put_scientific(struct buffer *out, const struct float_column *c, double value)
{
    char text[NUMBER_TEXT_MAX];
    snprintf(text, sizeof text, c->is_imaginary ? "%+#.*e" : "%#.*e", MIN(c->after, MOST_DECIMALS), value);
    const int mantissa = (int)strcspn(text, "e");
    buffer_printf(out, "%*.*se%+0*ld%s", c->before + 1 + c->after, mantissa, text, c->exponent + 1,
                  strtol(text + mantissa + 1, NULL, 10), c->is_imaginary ? "j" : "");
}

void float_column_put(struct buffer *out, const struct float_column *c, const uint8_t *element)
{
    const double value = dtype_load(c->type, element).real;
    const char *const unit = c->is_imaginary ? "j" : "";
    if (!isfinite(value)) {
        buffer_printf(out, "%*s%s", c->before + width_of_tail(c), spell_nonfinite(value, c->is_imaginary), unit);
    } else if (c->is_scientific) {
        put_scientific(out, c, value);
    } else {
        const struct digits d = take_apart(c, element);
        buffer_printf(out, "%*s.%s%s", c->before, d.before, d.after, unit);
        buffer_repeat(out, " ", c->after - (int64_t)strlen(d.after));
    }
}

void float_put_alone(struct buffer *out, enum dtype type, const uint8_t *element, enum float_part part)
{
    const double value = dtype_load(type, element).real;
    const bool is_imaginary = part == FLOAT_IMAGINARY_PART;
    char text[NUMBER_TEXT_MAX];
    if (isfinite(value) && fabs(value) >= least_with_exponent(type) && least_with_exponent(type) < 1e16) {
        const struct digits d = take_apart(&(struct float_column){type, is_imaginary, true}, element);
        buffer_printf(out, "%s%s%se%+03d", d.before, d.after[0] ? "." : "", d.after, d.exponent);
    } else if (isfinite(value)) {
        number_format(number_f64(shortest(type, element)), text);
        buffer_printf(out, "%s%s%s", is_imaginary && text[0] != '-' ? "+" : "", text,
                      part == FLOAT_WHOLE && !strpbrk(text, ".e") ? ".0" : "");
    } else {
        buffer_puts(out, spell_nonfinite(value, is_imaginary));
    }
    buffer_repeat(out, "j", is_imaginary);
}
