/* Checks that records have the features that a model's parsing op expects. */
#pragma once

#include "format/example/example.h"
#include "graph/example_spec.h"

struct example_rule {
    const struct name *key;
    enum feature_type type;
    bool in_sequence, is_required;
    enum { ANY_LENGTH, EXACT_LENGTH, MULTIPLE_OF_LENGTH } measure;
    uint64_t length;
    bool forgives_untyped; /* takes a feature with no list in it for a missing one, as only the parser of Examples does
                            */
};

/* Plain data that outlives the graph. With none, records are only searched for values that are not finite. */
typedef VEC(struct example_rule) example_rules;

/* Returns how many of the features cannot be checked in full, since the graph computes their keys or defaults. */
size_t example_rules_add(example_rules *out, const struct example_spec *spec);

struct example_fault {
    struct bytes feature; /* empty if the record is no Example */
    bool is_nonfinite;    /* or else a mismatch */
    uint64_t index;       /* of the first value that is not finite */
    char detail[96];
};

typedef VEC(struct example_fault) example_faults;

/* Replaces the faults, which borrow from the record. `features` is room to work in, to be freed by the caller. */
void example_check(const example_rules *rules, struct bytes record, feature_set *features, example_faults *out);
/* The same for a record that has been parsed. `features` is NULL if it is no Example, and is sorted. */
void example_check_parsed(const example_rules *rules, feature_set *features, example_faults *out);

/* A record, or a stretch of damage. */
struct checked_record {
    struct extent place;
    const char *damage; /* its cause; NULL for a record */
    uint64_t number;
    example_faults faults;
};

/* Visits all of a file of records, in order. False if it cannot be read to its end. */
bool example_check_file(const example_rules *rules, const char *path,
                        void (*visit)(void *context, const struct checked_record *record), void *context,
                        struct error *err);
