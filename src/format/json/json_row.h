/* A JSON object as a row of numbers, with the keys of nested objects joined by a slash. */
#pragma once

#include "format/json/json.h"
#include "format/lines/row.h"

/* A zeroed one is ready. */
struct json_row {
    row_values values;
    struct buffer key;
    struct buffer repeated_keys; /* of the values; see json_repeat.h */
    bool has_text_step;
};

/* Replaces the values. With `is_rays`, leaves out Ray Tune's bookkeeping. */
void json_row_read(struct json_row *row, const json_object *object, bool is_rays, struct batch_builder *builder);
void json_row_free(struct json_row *row);
