/* TensorFlow's element types. */
#pragma once

#include "base/number.h"

/* The numbers are those in the files. Only the types that code refers to are named; dtype_info knows them all. */
enum dtype {
    DTYPE_UNKNOWN = 0,
    DTYPE_FLOAT32 = 1,
    DTYPE_FLOAT64 = 2,
    DTYPE_INT32 = 3,
    DTYPE_STRING = 7,
    DTYPE_INT64 = 9,
    DTYPE_BOOL = 10,
    DTYPE_BFLOAT16 = 14,
    DTYPE_FLOAT16 = 19,
    DTYPE_RESOURCE = 20,
    DTYPE_FLOAT4 = 33,
    DTYPE_FOREIGN = 40, /* the first of the types that TensorFlow lacks, which have numbers of our own */
    DTYPE_REF = 100,    /* added to a type to make its reference type */
};

enum dtype_class { CLASS_OPAQUE, CLASS_FLOAT, CLASS_SIGNED, CLASS_UNSIGNED, CLASS_BOOL, CLASS_COMPLEX, CLASS_STRING };

struct dtype_info {
    const char *name, *ref_name; /* as Python spells them; NULL for a type that we do not know */
    enum dtype_class class;
    uint8_t size;  /* bytes in one element; 0 if that varies */
    uint8_t field; /* the TensorProto field that lists values of this type */
};

/* A reference type gives the info of its base type. Never NULL. */
const struct dtype_info *dtype_info(enum dtype type);
const char *dtype_name(enum dtype type);
/* DTYPE_UNKNOWN for any number outside the table. */
enum dtype dtype_from_number(int64_t number);
enum dtype dtype_from_name(const char *name);
enum dtype dtype_base(enum dtype type);
/* Whether an element is one real number or a boolean. */
bool dtype_is_real(enum dtype type);
/* Whether its elements are numbers or booleans, even if tftop cannot decode them. */
bool dtype_is_numeric(enum dtype type);
/* Reads one little-endian element of a real type, or one half of a complex one. */
struct number dtype_load(enum dtype type, const uint8_t *element);

/* The bits that are all set in a NaN or an infinity and in nothing else; 0 for a type that has no such bits. For a
 * complex type, those of one half. */
uint64_t dtype_exponent_mask(enum dtype type);

enum { NARROW_PATTERNS = 1 << 16 };

/* A table of the value of each bit pattern of a one- or two-byte type, to be freed. NULL for a wider type, or if
 * `count` elements are too few to be worth a table. */
float *dtype_tabulate(enum dtype type, uint64_t count);
