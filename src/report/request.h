/* What the user asked for, as far as it concerns what is shown. */
#pragma once

#include "graph/node_query.h"
#include "query/chart/plot.h"
#include "query/runs/run_filter.h"
#include "report/rows.h"
#include "text/regex.h"

enum mode {
    MODE_NONE,
    MODE_LIST,
    MODE_SCALARS,
    MODE_EXPORT,
    MODE_PLOT,
    MODE_NODES,
    MODE_IO,
    MODE_VALUE,
    MODE_VARIABLES,
    MODE_DECODE,
    MODE_HISTOGRAMS,
    MODE_TEXT,
    MODE_EXTRACT,
    MODE_HPARAMS,
    MODE_CHECK,
};

struct pattern {
    const char *text; /* NULL if none was given */
    struct regex *regex;
};

struct request {
    enum mode mode;
    const char *mode_name;
    enum row_format format;
    struct pattern run, tag, graph;
    const char *search_text;
    struct node_query *search;
    const char *value_name, *extract_to;
    int64_t limit;                                  /* 0 for none */
    const char *where_text, *group_text, *sort_key; /* may be NULL */
    struct run_filter *where;
    double stale_after; /* in seconds; 0 for never */
    bool all, follow, merge;
    struct plot_settings plot;
    int width, height; /* 0 for the default */
};
