/* The interactive screen. */
#pragma once

#include "base/error.h"
#include "load/loader.h"
#include "query/chart/plot.h"

struct app_options {
    struct load_options load;
    struct plot_settings plot;
    const char *run_regex, *run_filter, *tag_filter, *node_search, *grouping; /* may be NULL */
};

/* Runs until the user quits or the terminal goes away. False, with the reason, if the terminal cannot be used. */
bool app_run(const struct app_options *options, struct error *err);
