/* The text of the detail pane, and where its links lead. */
#pragma once

#include "ui/graph/graph_state.h"
#include "ui/widget/doc.h"

struct page_link {
    struct graph_place place;
    const struct name *search; /* instead of a place: a query to run */
    uint64_t branch;           /* if not 0, names a branch of the tree of edges, which can be opened */
};

struct page {
    struct doc doc;
    VEC(struct page_link) links;
    struct map open_branches;
    size_t feature_steps; /* for example_spec_of */
};

/* For the condition of a loop that lists things from line `first` on. Says so when the list has to end. */
bool page_has_room(struct page *p, size_t first);
/* Makes the current line a link. */
void page_link(struct page *p, struct page_link link);
/* Writes an op's or a tensor's name and what it is, as a link. */
void page_item(struct page *p, struct item item, uint64_t branch);
void page_function(struct page *p, const struct body *function);
void page_type(struct page *p, struct handle type);
/* Counts by type the ops of some bodies, or only those within a name scope if it is not NULL. */
void page_op_counts(struct page *p, const struct body *start, const struct body *end, const struct name *scope);

void page_write_overview(struct page *p, const struct graph_state *state);
/* About the block if it is not NULL, and `layer` is then its first. */
void page_write_layer(struct page *p, const struct layers *layers, const struct layer *layer,
                      const struct layer_block *block);
void page_write_scope(struct page *p, const struct body *body, const struct name *scope);
/* An item's page comes in two parts, so that its value can go between them. */
void page_write_facts(struct page *p, const struct graph *g, struct item item);
void page_write_edges(struct page *p, struct item item);
/* These two list edges as trees that open onto what lies further up, or further down. */
void page_write_feeders(struct page *p, const struct node *n);
void page_write_consumers(struct page *p, const struct node *n, const struct output *tensor, int indent);
