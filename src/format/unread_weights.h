/* Formats of weights that tftop knows by name and does not read. They are listed all the same, so that no verdict on a
 * directory passes them over. */
#pragma once

#include "format/weights_format.h"

/* Listing always fails, with the refusal. */
extern const struct weights_format unread_weights_format;

/* Orbax names its files in capitals, where Parquet has a _metadata. */
bool unread_weights_are_in_place(const char *path);
/* What the file is, and what to give instead. */
const char *unread_weights_refusal(const char *path);
