/* The JSON of logs, which is too much for json-c: it takes ten times the time and the memory. Values are listed in one
 * array, each followed by what it holds, and borrow from the text.
 *
 * It takes what logs hold beyond JSON: any number that decimal_parse does, such as NaN or inf, keys in single quotes,
 * and control characters other than NUL in strings. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

enum scanned_kind {
    SCANNED_NULL,
    SCANNED_FALSE,
    SCANNED_TRUE,
    SCANNED_NUMBER,
    SCANNED_STRING,
    SCANNED_ARRAY,
    SCANNED_OBJECT,
};

struct scanned {
    struct bytes key;  /* if it is in an object */
    struct bytes text; /* a string's content, or the JSON of any other value */
    union {
        double number;
        size_t count; /* of an array's items or an object's members */
    };
    uint32_t stride; /* to the next value in the same array or object; 0 for the last */
    enum scanned_kind kind;
};

/* A zeroed one is ready. */
struct json_scanner {
    /* Optional. Is offered each item of the arrays in the outermost object, as soon as it has been read. An item that
     * it takes is left out of the result. */
    bool (*take_item)(void *context, struct bytes array_key, const struct scanned *item);
    void *context;

    bool has_mended;   /* in the last text, a string was not UTF-8, and has U+FFFD for those bytes */
    const char *fault; /* why the last text was refused */
    const uint8_t *at, *end;
    VEC(struct scanned) values;
    struct arena strings; /* those that differ from their JSON */
};

#define JSON_MENDED_NOTE "its text is not UTF-8, so some letters show wrongly; save it as UTF-8"

/* The result lasts until the next call. On failure it is NULL, and `err`, unless NULL, has the line and column. */
const struct scanned *json_scan(struct json_scanner *s, struct bytes text, struct error *err);
void json_scanner_free(struct json_scanner *s);

/* These take NULL or a value of any kind, and give NULL, 0 or empty text for what is not there. */

static inline bool scanned_is(const struct scanned *v, enum scanned_kind kind)
{
    return v && v->kind == kind;
}

static inline size_t scanned_length(const struct scanned *array)
{
    return scanned_is(array, SCANNED_ARRAY) ? array->count : 0;
}

static inline const struct scanned *scanned_first_item(const struct scanned *array)
{
    return scanned_length(array) ? array + 1 : NULL;
}

static inline const struct scanned *scanned_first_member(const struct scanned *object)
{
    return scanned_is(object, SCANNED_OBJECT) && object->count ? object + 1 : NULL;
}

static inline const struct scanned *scanned_next(const struct scanned *v)
{
    return v && v->stride ? v + v->stride : NULL;
}

/* One that is null counts as absent. Of a repeated key, the last counts. */
static inline const struct scanned *scanned_member(const struct scanned *object, const char *key)
{
    const struct scanned *found = NULL;
    for (const struct scanned *at = scanned_first_member(object); at; at = scanned_next(at))
        found = bytes_is(at->key, key) ? at : found;
    return scanned_is(found, SCANNED_NULL) ? NULL : found;
}

static inline struct bytes scanned_text(const struct scanned *string)
{
    return scanned_is(string, SCANNED_STRING) ? string->text : bytes_of("");
}

static inline double scanned_number(const struct scanned *number)
{
    return scanned_is(number, SCANNED_NUMBER) ? number->number : 0;
}
