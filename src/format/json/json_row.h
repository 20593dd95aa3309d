/* A JSON object as a table's row, with the keys of nested objects joined by a slash. */
#pragma once

#include "format/json/json_scan.h"
#include "format/table/table.h"

/* Replaces the table's row, whose text borrows from the object. With `is_rays`, leaves out Ray Tune's bookkeeping. */
void json_row_read(struct table *t, const struct scanned *object, bool is_rays);
/* Puts a cell in the table's row, unless the value is null, a boolean or an object. */
void json_row_add(struct table *t, struct bytes key, const struct scanned *value);
