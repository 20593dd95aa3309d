/* Finds the user's training jobs on this machine, and their logs. Belongs to one thread at a time. */
#pragma once

#include "load/monitor/writers.h"

/* A zeroed one has found nothing. */
struct job_search {
    name_list paths; /* to be opened; each is given once, and the caller empties the list */
    uint32_t jobs, jobs_without_logs;

    struct process_table table;
    struct map candidates; /* by pid */
    struct map given;      /* the paths */
    char *own_directory;
};

void job_search_update(struct job_search *s);
void job_search_free(struct job_search *s);
