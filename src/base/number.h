/* A number that remembers its type, so that it prints as it was written. */
#pragma once

#include "base/bytes.h"

enum number_type { NUMBER_F32, NUMBER_F64, NUMBER_I64, NUMBER_U64 };

struct number {
    enum number_type type;
    union {
        double real; /* NUMBER_F32 too */
        int64_t integer;
        uint64_t natural;
    };
};

static inline struct number number_f32(float value)
{
    return (struct number){.type = NUMBER_F32, .real = (double)value};
}

static inline struct number number_f64(double value)
{
    return (struct number){.type = NUMBER_F64, .real = value};
}

static inline struct number number_i64(int64_t value)
{
    return (struct number){.type = NUMBER_I64, .integer = value};
}

static inline struct number number_u64(uint64_t value)
{
    return (struct number){.type = NUMBER_U64, .natural = value};
}

static inline double number_real(struct number n)
{
    if (n.type == NUMBER_I64)
        return (double)n.integer;
    return n.type == NUMBER_U64 ? (double)n.natural : n.real;
}

enum { NUMBER_TEXT_MAX = 40 };

/* Writes the fewest digits that read back to the same number, or NaN, Infinity or -Infinity. Returns the length. */
size_t number_format(struct number n, char out[NUMBER_TEXT_MAX]);
/* False unless all of the text is a decimal whole number from `lowest` to `highest`. */
bool number_parse_whole(struct bytes text, int64_t lowest, int64_t highest, int64_t *out);
