/* Values as bytes, for a tftop of the same version. Each type has one function that both writes and reads it, so the
 * two cannot disagree. When writing, it appends the value that it is given and returns it. When reading, it ignores
 * that value and returns the one from the input, which is untrusted. */
#pragma once

#include "base/name.h"

/* The names that have been sent in one direction. Each is spelled out once, and after that sent as a number. */
struct name_table {
    struct map numbers; /* when writing: a name -> a uint64_t */
    name_list names;    /* when reading */
};

void name_table_free(struct name_table *t);

struct coder {
    struct buffer *out; /* NULL when reading */
    struct bytes in;
    struct name_table *table;
    const char *fault; /* the first one; from then on, everything reads as zero */
};

/* Does nothing when writing. */
void code_require(struct coder *c, bool holds, const char *fault);

uint64_t code_uint(struct coder *c, uint64_t value);
uint32_t code_below(struct coder *c, uint32_t value, uint32_t bound);
bool code_bool(struct coder *c, bool value);
int64_t code_int(struct coder *c, int64_t value);
int32_t code_pid(struct coder *c, int32_t pid);
double code_real(struct coder *c, double value);
/* A Unix time from a clock or a file's status. One that is absurd reads as 0. */
double code_time(struct coder *c, double value);
/* What is read borrows from the input. */
struct bytes code_bytes(struct coder *c, struct bytes value);
const struct name *code_name(struct coder *c, const struct name *name);
const struct name *code_optional_name(struct coder *c, const struct name *name);
/* A path, or the name of a run. */
const struct name *code_path(struct coder *c, const struct name *path);

#define CODE_ENUM(c, field, bound) ((field) = (__typeof__(field))code_below(c, field, bound))

/* Each item follows a true, and a false ends the list, so memory is spent only on items that are there. */
#define CODE_LIST(c, list, code_item)                                 \
    for (size_t item = 0; code_bool(c, item < (list)->len); item++) { \
        if (!(c)->out)                                                \
            VEC_PUSH(list, (__typeof__(*(list)->at)){0});             \
        (list)->at[item] = code_item(c, (list)->at[item]);            \
    }
