/* What a row of the tag list says about its series, in as many columns as there is room for. */
#pragma once

#include "ui/panes/tag_list.h"

void tag_columns_heading(struct area row, const struct tag_list *t);
void tag_columns_row(struct area row, const struct tag_list *t, const struct tag_line *line);
