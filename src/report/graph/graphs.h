/* What the modes about graphs share: reading one graph for each run. */
#pragma once

#include "load/fetch/graph_reader.h"
#include "report/report.h"

/* A zeroed one is ready, once the report is loaded. */
struct graph_cursor {
    bool keeps_to_paths; /* does not look for the graph of a checkpoint */
    const struct graph *graph;
    const struct graph_source *source;
    size_t read, failed, damaged;

    graph_sources sources;
    graph_set set;
    size_t next;
};

/* Frees the previous graph, reads the next run's, and names those that it skips on standard error. False at the end. */
bool report_next_graph(const struct report *r, struct graph_cursor *c);
/* The status for a mode that went through all the graphs and printed `count` rows; `absence` says why none. */
enum exit_status report_conclude_graphs(const struct report *r, const struct graph_cursor *c, uint64_t count,
                                        const char *absence);
