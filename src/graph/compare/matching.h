/* Matches the nodes of one body with those of another.
 *
 * Names mislead, since inserting a layer renumbers those after it, and so does structure, since one layer looks like
 * the next. So the matching is made from several starts, and the one that leaves the fewest differences is kept. Each
 * goes through a fixed list of passes, from the surest evidence to the weakest, and each pass takes O(n log n). */
#pragma once

#include "graph/compare/drift.h"
#include "graph/compare/skeleton.h"

/* Pairs the vertices by their positions. Free the pairing. */
void match_skeletons(struct pairing *out, struct skeleton s[SIDES], struct tensor_source *source);
/* Whether the links lead to the same output of partners, or both to nothing. */
bool links_agree(const struct pairing *p, struct vertex_link a, struct vertex_link b);
