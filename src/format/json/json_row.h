/* A JSON object as a table's row, with the keys of nested objects joined by a slash. */
#pragma once

#include "format/json/json.h"
#include "format/table/table.h"

/* A zeroed one is ready. */
struct json_row {
    struct buffer key;
    struct buffer repeated_keys; /* of the row's cells; see json_repeat.h */
};

/* Replaces the table's row, whose text borrows from the object. With `is_rays`, leaves out Ray Tune's bookkeeping. */
void json_row_read(struct json_row *row, const json_object *object, bool is_rays, struct table *t);
/* Appends a cell to the table's row, unless the value is null, a boolean or an object. */
void json_row_add(struct table *t, struct bytes key, json_object *value);
void json_row_free(struct json_row *row);
