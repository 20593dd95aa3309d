/* What the user asked for, as far as it concerns what is shown. */
#pragma once

#include "query/node_query.h"
#include "query/plot.h"
#include "query/regex.h"
#include "report/rows.h"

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
    int64_t limit; /* 0 for none */
    bool all, follow;
    struct plot_settings plot;
    int width, height; /* 0 for the default */
};
