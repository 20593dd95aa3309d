/* What the user asked for, as far as it concerns what is shown. */
#pragma once

#include "graph/node_query.h"
#include "query/runs/run_filter.h"
#include "query/view_settings.h"
#include "report/mode_table.h"
#include "report/rows.h"
#include "text/regex.h"

#define AS_MODE_ID(id, ...) MODE_##id,
enum mode { MODE_NONE, MODES(AS_MODE_ID) };

struct pattern {
    const char *text; /* NULL if none was given */
    struct regex *regex;
};

struct failure_rule {
    const char *text;
    struct run_filter *filter;
};

struct request {
    enum mode mode;
    const char *mode_name;
    VEC(const char *) options; /* as they were typed */
    enum row_format format;
    struct row_style row_style;
    bool as_figure; /* --plot writes SVG */
    struct view_settings view;
    struct pattern run, tag, graph;
    struct node_query *search; /* view.node_search, parsed */
    const char *value_name, *extract_to;
    bool has_tolerance;
    double tolerance;
    VEC(const char *) shapes; /* each is INPUT=SIZES */
    VEC(const char *) feeds;  /* each is INPUT=VALUE */
    const char *save_to;      /* a .npy file; may be NULL */
    const char *model_path;   /* the model that --check checks records against; may be NULL */
    int64_t around_step;
    int64_t limit;                  /* 0 for none */
    struct run_filter *where;       /* view.run_filter, parsed */
    VEC(struct failure_rule) rules; /* of --fail-on */
    double stale_after;             /* in seconds; 0 for never */
    int pid;                        /* a check ends when this process does; 0 for none */
    bool all, follow, only_new, weights;
    int width, height; /* 0 for the default */
};
