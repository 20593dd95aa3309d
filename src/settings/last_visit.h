/* What the screen showed when it was last closed. A saved view holds it in lines that older releases skip. */
#pragma once

#include "query/runs/run_state.h"
#include "settings/assignments.h"

struct seen_run {
    const struct name *name;
    enum run_state state;
    int64_t step;
    unsigned findings; /* a bit for each kind */
};

/* A zeroed one is of no visit. */
struct last_visit {
    double time;               /* Unix time */
    VEC(struct seen_run) runs; /* those written to most recently, up to LIMIT_SEEN_RUNS */
};

/* Returns whether the key is one of a visit's. A wrong value is skipped. */
bool last_visit_take(struct last_visit *v, struct assignment a);
void last_visit_print(const struct last_visit *v, assignment_list *out);
/* NULL if it was not among them. */
const struct seen_run *last_visit_find(const struct last_visit *v, const struct name *run);
