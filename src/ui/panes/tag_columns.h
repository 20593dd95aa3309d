/* What a row of the tag list says about its series, in as many columns as there is room for. */
#pragma once

#include "ui/ui_state.h"

/* `tag_width` is what the longest tag would like. */
void tag_columns_heading(struct area row, enum series_kind kind, int tag_width);
void tag_columns_row(struct area row, const struct ui_state *ui, const struct series *s, int tag_width);
