/* A table's state as the bytes that a format of logs keeps between reads. */
#pragma once

#include "format/table/table.h"

/* With `is_apart`, the read does not start where the state ends, and is checked against it when the two are merged. */
void table_state_load(struct table *t, struct bytes state, bool is_apart);
/* `before` is what was loaded. */
void table_state_save(const struct table *t, struct bytes before, bool is_apart, struct buffer *out);

/* These two are for a struct log_format. */
bool table_state_can_split(struct bytes state);
bool table_state_merge(struct buffer *state, struct bytes left);
