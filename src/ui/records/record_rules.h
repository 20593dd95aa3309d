/* What the model that is open beside the records expects of them. The graph is read on a worker. */
#pragma once

#include "load/fetch/example_check.h"
#include "ui/task.h"
#include "ui/ui_state.h"

/* A zeroed one has no rules. */
struct record_rules {
    example_rules each;
    struct task *reading;
    uint64_t catalogue_version;
    uint64_t sources_mark; /* changes with the graphs that are tried */
};

/* Returns whether the rules have changed. */
bool record_rules_sync(struct record_rules *r, const struct ui_state *ui);
