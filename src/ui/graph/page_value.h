/* The part of an item's page that shows its value. It arrives later than the rest, and changes as logs grow. */
#pragma once

#include "ui/graph/graph_state.h"
#include "ui/panes/value_panel.h"

struct page_value {
    struct value_panel panel;
    size_t first_line, line_count; /* as last written */
    uint64_t model_version, catalogue_version, checkpoints_version, line_version;
};

/* After the place has changed. */
void page_value_restart(struct page_value *v, const struct graph_state *state);
/* Returns whether the page must be written again. */
bool page_value_sync(struct page_value *v, const struct graph_state *state);
/* Keeps the document's cursor on the same text, if that is further down. */
void page_value_write(struct page_value *v, const struct graph_state *state, struct doc *doc);
void page_value_write_advice(const struct page_value *v, const struct graph_state *state, struct doc *doc);
/* The index that a line would have without this part of the page, as after page_value_restart. */
size_t page_value_line_without(const struct page_value *v, size_t line);
