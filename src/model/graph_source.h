/* Where the model's graphs are. None is read until it is asked for. */
#pragma once

#include "base/buffer.h"
#include "model/model.h"

enum graph_origin {
    ORIGIN_SAVED_MODEL,
    ORIGIN_LOGGED_GRAPH,
    ORIGIN_LOGGED_META_GRAPH,
    ORIGIN_TRACE,
    ORIGIN_KERAS_MODEL,
    ORIGIN_META_FILE,
    ORIGIN_GRAPH_FILE,
};

struct graph_source {
    const struct name *run;
    const struct name *tag; /* of a logged one; NULL for a file of its own */
    enum graph_origin origin;
    struct entry_ref ref; /* for a file, just the path, the revision, the format and the time that it was modified */
};

typedef VEC(struct graph_source) graph_sources;

/* Replaces the list with all graphs, by run, and within a run the best first. */
void graph_sources_list(const struct model *m, graph_sources *out);
bool model_has_graphs(const struct model *m);
/* A few words that distinguish a source from the others of its run. */
void graph_source_describe(struct buffer *out, const struct graph_source *s);
