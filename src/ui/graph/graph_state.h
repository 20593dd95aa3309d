/* What the panes of the Graph view share: the graph that is open, the search, and where in the graph the user is. */
#pragma once

#include "base/refcount.h"
#include "graph/layers/layer_blocks.h"
#include "graph/node_query.h"
#include "load/fetch/graph_reader.h"
#include "load/fetch/value_lookup.h"
#include "ui/graph/graph_feeds.h"
#include "ui/source_choice.h"
#include "ui/task.h"
#include "ui/ui_state.h"

struct layered {
    struct layers *layers;
    layer_blocks blocks;
};

struct shared_graphs {
    struct refcount refcount;
    graph_set set;
    VEC(struct layered) layered; /* for each of the set */
};

struct opening {
    struct task task;
    struct graph_source source;
    struct shared_graphs *shared; /* for tasks that read the graphs to hold */
    graph_set set;                /* borrowed from it */
    struct error error;
};

/* The page shown is about the first that is set of `item`, `name_scope`, `block`, `layer` and `opened`. */
struct graph_place {
    const struct body *scope;      /* the function that has been entered; NULL for the whole graph */
    struct item item;              /* with no node, and nothing below, the overview of the scope */
    const struct name *name_scope; /* a folder of the tree, selected instead of an item */
    const struct layer *layer;     /* with `block`, its first */
    const struct layer_block *block;
    const struct layer *opened; /* the layer whose ops are listed */
};

enum listing { LISTING_LAYERS, LISTING_NODES, LISTING_SCOPES };

struct visit {
    struct graph_place place;
    const struct name *search;
    bool was_in_layers;
};

struct graph_state {
    struct ui_state *ui;
    graph_sources sources;
    struct task *opening;          /* NULL if there is no source */
    struct task *rereading;        /* the same source again, to replace `opening` once it is read */
    size_t member;                 /* which of the source's graphs */
    const struct graph *graph;     /* NULL until it is read */
    const struct layered *layered; /* of `graph`; NULL also if it has no layers */
    uint64_t graph_version;        /* changes with `graph` */
    uint64_t subject_version;      /* the same, unless the graph was only read again and the place was kept */

    enum listing listing; /* as chosen; see graph_state_listing */
    struct graph_place place;
    VEC(struct visit) history;
    struct field search;
    struct node_query *query;

    struct source_choice choice;
    struct graph_feeds feeds;
};

void graph_state_init(struct graph_state *state, struct ui_state *ui);
void graph_state_sync(struct graph_state *state);
void graph_state_open(struct graph_state *state, const struct graph_source *source, size_t member);
/* Goes somewhere in a way that graph_state_back undoes. Entering or leaving a function sets the search aside. */
void graph_state_go(struct graph_state *state, struct graph_place place);
bool graph_state_back(struct graph_state *state);
/* What is being listed. It is nodes instead of layers during a search, inside a function or a layer, and if there are
 * no layers. */
enum listing graph_state_listing(const struct graph_state *state);
void graph_state_next_listing(struct graph_state *state);
/* Lists a layer's ops and tensors, until graph_state_back. */
void graph_state_open_layer(struct graph_state *state, const struct layer *layer);
/* The layer that a node of the open graph is part of; NULL if none is. */
const struct layer *graph_state_layer_of(const struct graph_state *state, const struct node *n);
/* The file's own op or tensor for one of a layer's. `tensor` may be NULL. */
struct item layer_item(const struct node *n, const struct output *tensor);
/* The open graph's run and file. */
void graph_state_describe(struct buffer *out, const struct graph_state *state);
void graph_state_copy(const struct graph_state *state, struct item item);
/* Where to look for the value of the item where the user is. */
struct value_query graph_state_query(const struct graph_state *state);
/* The run whose logs go with the open graph; NULL if there is none. */
const struct run *graph_state_run(const struct graph_state *state);
/* Goes to the chart of the tensor where the user is, or says why there is none. */
void graph_state_go_to_chart(const struct graph_state *state);
/* Shows how the open graph differs from another. */
void graph_state_compare(const struct graph_state *state);

struct listed_graph {
    size_t source, member;
    const struct name *label;
};

typedef VEC(struct listed_graph) graph_choices;

/* Replaces the list with each source, or for the open one with each of its graphs. Returns the position of the open
 * graph, or SIZE_MAX. */
size_t graph_choices_list(const struct graph_state *state, graph_choices *out);
/* If no graph is open, says why in the area and returns true. */
bool graph_state_explain_absence(const struct graph_state *state, struct area a);

/* The function that has been entered, or else the top level. */
static inline const struct body *graph_state_body(const struct graph_state *state)
{
    return state->place.scope ? state->place.scope : state->graph->bodies;
}

static inline const struct opening *graph_state_opening(const struct graph_state *state)
{
    return (const struct opening *)state->opening;
}

struct pane *source_list_create(struct graph_state *state);
struct pane *listing_create(struct graph_state *state);
struct pane *layer_list_create(struct graph_state *state);
struct pane *node_list_create(struct graph_state *state);
struct pane *detail_pane_create(struct graph_state *state);
