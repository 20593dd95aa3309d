/* The search over ops and tensors: terms separated by spaces, all of which must hold. */
#pragma once

#include "graph/graph.h"
#include "text/regex.h"

struct node_query;

/* NULL, with the reason, if the text is wrong. */
struct node_query *node_query_parse(struct bytes text, struct error *err);
void node_query_free(struct node_query *q);
/* Finds what the query's first name term matches in `name`, for highlighting. */
bool node_query_find(const struct node_query *q, struct bytes name, struct span *found);
bool node_query_gave_up(const struct node_query *q, struct error *err);

/* A search that can be stopped and taken up again. Zero it and give it its bodies to start. */
struct node_search {
    const struct body *body, *end;
    size_t next_node;
    VEC(struct item) hits; /* each op followed by its tensors */
    struct item near_miss; /* while there is no hit, the first that fails only for having or lacking `:0` */
};

/* Returns whether it is complete; it stops early once the clock_steady deadline passes. */
bool node_search_continue(struct node_search *s, struct node_query *q, double deadline);

/* Appends a clause that says why the near miss did not match. */
void near_miss_explain(struct buffer *out, struct item near_miss);
