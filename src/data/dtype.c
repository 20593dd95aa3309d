#include "data/dtype.h"

#include "base/alloc.h"
#include "base/bytes.h"

#include <math.h>

/* How a float narrower than 32 bits encodes NaN and infinity. */
enum specials { SPECIALS_IEEE, SPECIALS_ALL_ONES, SPECIALS_NEGATIVE_ZERO, SPECIALS_NONE, SPECIALS_UNSIGNED };

struct entry {
    struct dtype_info info;
    uint8_t bits; /* in use, when the type is an integer narrower than its storage or a narrow float */
    uint8_t fraction_bits, bias;
    enum specials specials;
};

#define TYPE(name, class, size, field) .info = {name, name "_ref", CLASS_##class, size, field}
static const struct entry table[] = {
    [1] = {TYPE("float32", FLOAT, 4, 5)},
    [2] = {TYPE("float64", FLOAT, 8, 6)},
    [3] = {TYPE("int32", SIGNED, 4, 7)},
    [4] = {TYPE("uint8", UNSIGNED, 1, 7)},
    [5] = {TYPE("int16", SIGNED, 2, 7)},
    [6] = {TYPE("int8", SIGNED, 1, 7)},
    [7] = {TYPE("string", STRING, 0, 8)},
    [8] = {TYPE("complex64", COMPLEX, 8, 9)},
    [9] = {TYPE("int64", SIGNED, 8, 10)},
    [10] = {TYPE("bool", BOOL, 1, 11)},
    [11] = {TYPE("qint8", SIGNED, 1, 7)},
    [12] = {TYPE("quint8", UNSIGNED, 1, 7)},
    [13] = {TYPE("qint32", SIGNED, 4, 7)},
    [14] = {TYPE("bfloat16", FLOAT, 2, 13), 16, 7, 127, SPECIALS_IEEE},
    [15] = {TYPE("qint16", SIGNED, 2, 7)},
    [16] = {TYPE("quint16", UNSIGNED, 2, 7)},
    [17] = {TYPE("uint16", UNSIGNED, 2, 7)},
    [18] = {TYPE("complex128", COMPLEX, 16, 12)},
    [19] = {TYPE("float16", FLOAT, 2, 13), 16, 10, 15, SPECIALS_IEEE},
    [20] = {TYPE("resource", OPAQUE, 0, 14)},
    [21] = {TYPE("variant", OPAQUE, 0, 15)},
    [22] = {TYPE("uint32", UNSIGNED, 4, 16)},
    [23] = {TYPE("uint64", UNSIGNED, 8, 17)},
    [24] = {TYPE("float8_e5m2", FLOAT, 1, 18), 8, 2, 15, SPECIALS_IEEE},
    [25] = {TYPE("float8_e4m3fn", FLOAT, 1, 18), 8, 3, 7, SPECIALS_ALL_ONES},
    [26] = {TYPE("float8_e4m3fnuz", FLOAT, 1, 18), 8, 3, 8, SPECIALS_NEGATIVE_ZERO},
    [27] = {TYPE("float8_e4m3b11fnuz", FLOAT, 1, 18), 8, 3, 11, SPECIALS_NEGATIVE_ZERO},
    [28] = {TYPE("float8_e5m2fnuz", FLOAT, 1, 18), 8, 2, 16, SPECIALS_NEGATIVE_ZERO},
    [29] = {TYPE("int4", SIGNED, 1, 7), .bits = 4},
    [30] = {TYPE("uint4", UNSIGNED, 1, 7), .bits = 4},
    [31] = {TYPE("int2", SIGNED, 1, 7), .bits = 2},
    [32] = {TYPE("uint2", UNSIGNED, 1, 7), .bits = 2},
    [33] = {TYPE("float4_e2m1fn", FLOAT, 1, 18), 4, 1, 1, SPECIALS_NONE},
    [DTYPE_FOREIGN] = {TYPE("float8_e8m0fnu", FLOAT, 1, 18), 8, 0, 127, SPECIALS_UNSIGNED},
    {TYPE("complex32", COMPLEX, 4, 13), 16, 10, 15, SPECIALS_IEEE},
    {TYPE("float6_e2m3fn", OPAQUE, 0, 0)},
    {TYPE("float6_e3m2fn", OPAQUE, 0, 0)},
    /* GGUF's quantized types. Their readers give the elements as float32. */
    {TYPE("q4_0", FLOAT, 4, 5)},
    {TYPE("q4_1", FLOAT, 4, 5)},
    {TYPE("q5_0", FLOAT, 4, 5)},
    {TYPE("q5_1", FLOAT, 4, 5)},
    {TYPE("q8_0", FLOAT, 4, 5)},
    {TYPE("q8_1", FLOAT, 4, 5)},
    {TYPE("q2_k", FLOAT, 4, 5)},
    {TYPE("q3_k", FLOAT, 4, 5)},
    {TYPE("q4_k", FLOAT, 4, 5)},
    {TYPE("q5_k", FLOAT, 4, 5)},
    {TYPE("q6_k", FLOAT, 4, 5)},
    {TYPE("q8_k", FLOAT, 4, 5)},
    {TYPE("iq1_s", OPAQUE, 0, 0)},
    {TYPE("iq1_m", OPAQUE, 0, 0)},
    {TYPE("iq2_xxs", OPAQUE, 0, 0)},
    {TYPE("iq2_xs", OPAQUE, 0, 0)},
    {TYPE("iq2_s", OPAQUE, 0, 0)},
    {TYPE("iq3_xxs", OPAQUE, 0, 0)},
    {TYPE("iq3_s", OPAQUE, 0, 0)},
    {TYPE("iq4_nl", OPAQUE, 0, 0)},
    {TYPE("iq4_xs", OPAQUE, 0, 0)},
    {TYPE("tq1_0", OPAQUE, 0, 0)},
    {TYPE("tq2_0", OPAQUE, 0, 0)},
    {TYPE("mxfp4", OPAQUE, 0, 0)},
};

enum dtype dtype_base(enum dtype type)
{
    return (enum dtype)(type % DTYPE_REF);
}

enum dtype dtype_from_number(int64_t number)
{
    const bool known =
        number > 0 && number / DTYPE_REF < 2 && number != DTYPE_REF && number % DTYPE_REF <= DTYPE_FLOAT4;
    return known ? (enum dtype)number : DTYPE_UNKNOWN;
}

enum dtype dtype_from_name(const char *name)
{
    for (size_t i = 1; i < COUNT_OF(table); i++)
        if (table[i].info.name && strcmp(name, table[i].info.name) == 0)
            return (enum dtype)i;
    return DTYPE_UNKNOWN;
}

const struct dtype_info *dtype_info(enum dtype type)
{
    return &table[dtype_base(type)].info;
}

const char *dtype_name(enum dtype type)
{
    return type >= DTYPE_REF ? dtype_info(type)->ref_name : dtype_info(type)->name;
}

bool dtype_is_real(enum dtype type)
{
    const enum dtype_class class = dtype_info(type)->class;
    return class != CLASS_OPAQUE && class != CLASS_COMPLEX && class != CLASS_STRING;
}

bool dtype_is_numeric(enum dtype type)
{
    return dtype_info(type)->size || dtype_base(type) >= DTYPE_FOREIGN;
}

static float widen(const struct entry *type, uint32_t bits)
{
    if (type->specials == SPECIALS_UNSIGNED) /* only an exponent */
        return bits == UINT8_MAX ? NAN : ldexpf(1, (int)bits - type->bias);
    const uint32_t sign = 1U << (type->bits - 1);
    const uint32_t magnitude = bits & (sign - 1);
    const uint32_t implied_one = 1U << type->fraction_bits;
    const uint32_t fraction = magnitude & (implied_one - 1);
    const uint32_t exponent = magnitude >> type->fraction_bits;
    float value = ldexpf((float)(exponent ? fraction | implied_one : fraction),
                         (int)MAX(exponent, 1) - type->bias - type->fraction_bits);
    if (type->specials == SPECIALS_IEEE && exponent == (sign - 1) >> type->fraction_bits)
        value = fraction ? NAN : INFINITY;
    if ((type->specials == SPECIALS_ALL_ONES && magnitude == sign - 1) ||
        (type->specials == SPECIALS_NEGATIVE_ZERO && bits == sign))
        value = NAN;
    return bits & sign ? -value : value;
}

struct number dtype_load(enum dtype type, const uint8_t *element)
{
    const struct entry *const entry = &table[dtype_base(type)];
    const enum dtype_class class = entry->info.class;
    const size_t size = class == CLASS_COMPLEX ? entry->info.size / 2U : entry->info.size;
    const bool floating = class == CLASS_FLOAT || class == CLASS_COMPLEX;
    if (floating && size >= 4)
        return size == 4 ? number_f32(load_f32(element)) : number_f64(load_f64(element));
    uint64_t bits = 0;
    memcpy(&bits, element, size);
    if (floating)
        return number_f32(widen(entry, (uint32_t)bits));
    if (class == CLASS_BOOL || size == 0)
        return number_i64(bits != 0);
    const size_t unused = 64 - (entry->bits ? entry->bits : size * 8);
    if (class == CLASS_SIGNED)
        return number_i64((int64_t)(bits << unused) >> unused);
    return number_u64(bits << unused >> unused);
}

uint64_t dtype_exponent_mask(enum dtype type)
{
    const struct entry *const entry = &table[dtype_base(type)];
    const enum dtype_class class = entry->info.class;
    if ((class != CLASS_FLOAT && class != CLASS_COMPLEX) || entry->specials != SPECIALS_IEEE)
        return 0;
    if (entry->bits)
        return (1U << (entry->bits - 1)) - (1U << entry->fraction_bits);
    return entry->info.size == (class == CLASS_COMPLEX ? 8 : 4) ? 0x7F800000 : 0x7FF0000000000000;
}

float *dtype_tabulate(enum dtype type, uint64_t count)
{
    const size_t size = dtype_info(type)->size;
    if (size == 0 || size > 2 || count < NARROW_PATTERNS)
        return NULL;
    float *const values = xcalloc(NARROW_PATTERNS, sizeof *values);
    for (uint32_t bits = 0; bits < NARROW_PATTERNS; bits++)
        values[bits] = (float)number_real(dtype_load(type, (const uint8_t[]){(uint8_t)bits, (uint8_t)(bits >> 8)}));
    return values;
}
