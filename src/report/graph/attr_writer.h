/* Attributes as cells of a row. */
#pragma once

#include "data/attr.h"
#include "report/rows.h"

/* `attr` may be NULL. A table cuts a long one short. */
void row_attr(struct rows *r, const struct attr *attr);
/* An object. A table has key=value, short, and without the attributes that start with _ or hold a type. */
void row_attrs(struct rows *r, struct attrs attrs);
/* Text that a table cuts short. */
void row_brief(struct rows *r, struct bytes text, int columns);
