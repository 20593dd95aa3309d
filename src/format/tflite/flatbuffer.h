/* Reads a FlatBuffer where it lies, checking every offset. The first fault is kept in the reader, and whatever has one
 * reads as absent, so callers need not check each step. Fields are identified by their numbers in the schema. */
#pragma once

#include "io/source.h"

enum { FLAT_PAGE_BYTES = 4096, FLAT_PAGES = 256 };

struct flatbuffer {
    struct source *source;
    struct error fault;
    /* Tables, their layouts and their strings lie far apart, with weights in between. */
    uint8_t *pages;
    uint64_t held[FLAT_PAGES]; /* the number of the page in each place, from 1 */
};

/* A zeroed one is absent, and has no fields. */
struct flat_table {
    uint64_t at, layout;
    uint16_t size, layout_size;
};

/* All of its elements lie within the file. */
struct flat_vector {
    uint64_t at; /* of the first element; 0 if the vector is absent */
    uint32_t count;
};

/* Returns the root. */
struct flat_table flat_open(struct flatbuffer *fb, struct source *source);
void flat_close(struct flatbuffer *fb);

/* A signed number of 1, 2, 4 or 8 bytes. */
int64_t flat_int(struct flatbuffer *fb, struct flat_table t, unsigned field, size_t size, int64_t otherwise);
float flat_float(struct flatbuffer *fb, struct flat_table t, unsigned field);
struct flat_table flat_child(struct flatbuffer *fb, struct flat_table t, unsigned field);
/* A string is a vector of bytes, and a table in a vector takes 4. */
struct flat_vector flat_list(struct flatbuffer *fb, struct flat_table t, unsigned field, size_t element_size);

/* Absent if the index is out of range. */
struct flat_table flat_table_at(struct flatbuffer *fb, struct flat_vector v, uint64_t index);
/* The index must be in range. */
int32_t flat_int32_at(struct flatbuffer *fb, struct flat_vector v, size_t index);
/* Gives zeros on a fault. */
bool flat_copy(struct flatbuffer *fb, uint64_t at, size_t len, void *out);
/* Whether the range is within the file. If not, that is a fault. */
bool flat_holds(struct flatbuffer *fb, uint64_t at, uint64_t len);
PRINTF_LIKE(2, 3) void flat_fail(struct flatbuffer *fb, const char *format, ...);
