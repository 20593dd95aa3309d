/* What the panes of the Graph view share: the graph that is open, the search, and where in the graph the user is. */
#pragma once

#include "load/graph_reader.h"
#include "query/node_query.h"
#include "ui/desk.h"
#include "ui/loan.h"
#include "ui/task.h"

struct lent_graphs {
    struct loan loan;
    graph_set set;
};

struct opening {
    struct task task;
    struct graph_source source;
    struct lent_graphs *lent; /* for tasks that read the graphs to hold */
    graph_set set;            /* borrowed from it */
    struct error error;
};

struct place {
    const struct body *scope; /* the function that has been entered; NULL for the whole graph */
    struct item item;         /* with no node, the overview of the scope */
};

struct visit {
    struct place place;
    const struct name *search;
};

struct explorer {
    struct desk *desk;
    graph_sources sources;
    struct task *opening;      /* NULL if there is no source */
    size_t member;             /* which of the source's graphs */
    const struct graph *graph; /* NULL until it is read */
    uint64_t graph_version;    /* changes with `graph` */

    struct place place;
    VEC(struct visit) history;
    struct field search;
    struct node_query *query;

    uint64_t catalogue_version;
    const struct name *followed_run;
    bool chosen; /* the source is no longer up to us */
};

void explorer_init(struct explorer *e, struct desk *desk);
void explorer_sync(struct explorer *e);
void explorer_open(struct explorer *e, const struct graph_source *source, size_t member);
/* Goes somewhere in a way that explorer_back undoes. Entering or leaving a function sets the search aside. */
void explorer_go(struct explorer *e, struct place place);
bool explorer_back(struct explorer *e);
void explorer_copy(const struct explorer *e, struct item item);
/* The run whose logs go with the open graph; NULL if there is none. */
const struct run *explorer_run(const struct explorer *e);
/* Goes to the chart of the tensor where the user is, or says why there is none. */
void explorer_go_to_chart(const struct explorer *e);
/* If no graph is open, says why in the area and returns true. */
bool explorer_explain_absence(const struct explorer *e, struct area a);

static inline const struct opening *explorer_opening(const struct explorer *e)
{
    return (const struct opening *)e->opening;
}

struct pane *source_list_create(struct explorer *e);
struct pane *node_list_create(struct explorer *e);
struct pane *detail_pane_create(struct explorer *e);
