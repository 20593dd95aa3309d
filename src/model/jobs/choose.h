/* Decides from the pairs which sources are one job. Internal to the joining of jobs. */
#pragma once

#include "model/jobs/pairs.h"

struct offer {
    struct job_source *console, *to;
};

struct choice_of_jobs {
    struct membership *memberships; /* for each source */
    VEC(struct offer) offers;       /* of the consoles that several jobs share */
};

/* The sources are in order of name. Free both parts of the result. */
struct choice_of_jobs choose_jobs(const source_list *sources, const struct pairs *pairs);
