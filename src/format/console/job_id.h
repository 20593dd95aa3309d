/* Finds the id of the Slurm job that printed a console. */
#pragma once

#include "base/limits.h"
#include "base/name.h"

/* Plain data. Empty until one is found. */
struct job_id {
    char text[LIMIT_JOB_ID_BYTES + 1];
};

/* A quick test of a line's skeleton. */
bool job_id_may_be_in(struct bytes skeleton);
void job_id_take_line(struct job_id *id, struct bytes line);
/* That in a name such as slurm-4106.out, or else the last that was printed; NULL if there is neither. */
const struct name *job_id_of_console(const struct job_id *printed, const char *base);
