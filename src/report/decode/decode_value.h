/* The `type` and `value` cells of --decode: described in a table, and in full in CSV and JSON. */
#pragma once

#include "format/tfevents/summary.h"
#include "report/decode/decode_rows.h"

/* Writes the value of a scalar. */
void decode_number(struct decode_rows *d, struct number n);
/* Writes the type and the value of anything else. */
void decode_value(struct decode_rows *d, const struct logged_value *v, struct bytes plugin);
