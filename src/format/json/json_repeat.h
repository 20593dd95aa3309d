/* Most lines of a log repeat the keys of the line before, with other numbers. Those are read in place, many times as
 * fast as json-c builds an object. A property test checks that the two agree. */
#pragma once

#include "format/json/json.h"
#include "format/table/row.h"

/* Leaves in `keys` each key within quotes, or nothing unless the object is flat and holds only numbers. */
void json_repeat_learn(struct buffer *keys, const json_object *object);
/* Sets the value of each of the row's members, one for each key. False if the line is anything but those keys in that
 * order with plain numbers; some values may then have been set. */
bool json_repeat_read(struct bytes keys, struct bytes line, struct row *row);
