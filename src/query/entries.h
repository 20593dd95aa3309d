/* Finding the entries of a series that is not of scalars. Its steps may repeat or go back. Main thread only. */
#pragma once

#include "model/model.h"

/* The last of the entries whose step is nearest. */
uint64_t entries_nearest(const struct series *s, int64_t step);
/* Whether the steps never go back, and do not all stay the same. */
bool entries_advance(const struct series *s);
/* As series_entry for `count` entries in a row, but many times faster, and for consoles too. */
void entries_list(const struct chain *entries, uint64_t first, size_t count, struct entry_ref *out);
