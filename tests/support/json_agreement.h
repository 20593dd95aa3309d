/* Holds our scanner of JSON against json-c. */
#pragma once

#include "format/json/json.h"
#include "format/json/json_scan.h"

/* Whether the two are the same value, but for what json-c changes: keys with a NUL, and integers that it caps. */
bool json_agrees(const struct scanned *ours, json_object *theirs);
