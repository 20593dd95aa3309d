/* How ops, tensors and name scopes look in a list. */
#pragma once

#include "graph/node_query.h"
#include "text/outline.h"
#include "ui/pane.h"

/* op, var, tensor or arg: a word, so that colour is never alone in telling them apart. */
const char *item_label(struct item item);
struct style item_style(struct item item);
void node_row_draw(struct area row, struct item item, const struct node_query *query, bool with_function);

/* The ops of one body that a search found, as a tree of name scopes. */
struct scope_tree {
    struct outline whole, searched; /* the first starts folded, the second unfolded */
    struct outline *outline;
    VEC(const struct node *) nodes;
    VEC(const struct name *) names;
    VEC(uint64_t) parameters; /* prefix sums over `nodes` */
};

void scope_tree_fill(struct scope_tree *t, const struct node_search *search, const struct body *body, bool searched);
void scope_tree_fold(struct scope_tree *t);
void scope_row_draw(struct area row, const struct scope_tree *t, size_t index, const struct node_query *query);
