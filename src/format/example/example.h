/* tf.Example and tf.SequenceExample, read in place. Results borrow the serialized bytes. */
#pragma once

#include "base/bytes.h"
#include "base/number.h"
#include "base/vec.h"
#include "data/dtype.h"

/* The numbers are the fields of Feature. */
enum feature_type { FEATURE_UNTYPED = 0, FEATURE_BYTES = 1, FEATURE_FLOAT = 2, FEATURE_INT = 3 };

/* The values of a feature, or of one step of a sequence. Taking them uses up the struct, so work on a copy. */
struct value_list {
    enum feature_type type;
    uint64_t left;
    struct bytes lists, list, packed; /* what is yet to be read at each level */
};

struct feature {
    struct bytes name;
    bool is_sequence;       /* one of a SequenceExample's feature lists */
    enum feature_type type; /* of a sequence: that of its first step to have one */
    uint64_t length;        /* values, or the steps of a sequence */

    uint64_t lists_left;
    struct value_list values; /* unless it is a sequence */
    struct bytes steps;       /* if it is */
};

typedef VEC(struct feature) feature_set;

/* Replaces the contents of `features`, in the order of the bytes. False if those hold anything that an Example does
 * not: unknown fields are refused, since so many other messages would pass otherwise. */
bool example_parse(struct bytes example, feature_set *features);
/* Puts the features in natural order, the sequences last, and keeps only the last of those that share a name. */
void example_sort(feature_set *features);

/* Takes a sequence's next step, or all the values of any other feature, off a copy of the feature. */
bool feature_take(struct feature *f, struct value_list *out);
/* These two need a value to be left, of the right type. */
struct number value_take_number(struct value_list *v);
struct bytes value_take_bytes(struct value_list *v);

/* FEATURE_UNTYPED for a type that no feature has. */
enum feature_type feature_type_for(enum dtype dtype);
/* As the lists are called in Python; NULL for FEATURE_UNTYPED. */
const char *feature_type_name(enum feature_type type);
